#!/usr/bin/env python3
"""Saves a transformers model's logits over a text, as a folder that reproaudit kld reads."""

import argparse
import hashlib
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a Hugging Face model name, or a folder")
    parser.add_argument("text", type=Path, help="a UTF-8 file, or a .json list of token ids")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--context", type=int, default=2048)
    parser.add_argument("--stride", type=int, default=512)
    parser.add_argument("--windows", type=int, default=100)
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="bfloat16")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--bos", action="store_true", help="start each window with BOS")
    return parser.parse_args()


def read_tokens(model: str, path: Path) -> list[int]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        return list(json.loads(text))
    return list(AutoTokenizer.from_pretrained(model).encode(text, add_special_tokens=False))


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def main() -> None:
    options = parse_arguments()
    tokens = read_tokens(options.model, options.text)
    needed = (options.windows - 1) * options.stride + options.context
    if len(tokens) < needed:
        sys.exit(f"{options.text}: found {len(tokens)} tokens, but the windows need {needed}")
    if options.out.exists():
        sys.exit(f"{options.out}: already exists. Give a new folder")
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=getattr(torch, options.dtype))
    model.to(options.device).eval()
    options.out.mkdir(parents=True)

    windows = []
    for number in range(options.windows):
        ids = torch.tensor(tokens[number * options.stride :][: options.context])
        if options.bos:
            ids[0] = model.config.bos_token_id
        with torch.inference_mode():
            # Drop the last row, because the token that it predicts is outside the window.
            logits = model(ids[None].to(options.device), use_cache=False).logits[0, :-1].cpu()
        path = options.out / f"logits_{number}.safetensors"
        save_file({"logits": logits.contiguous(), "token_ids": ids}, path)
        windows.append({"path": path.name, "shape": list(logits.shape), "sha256": sha256(path)})
        print(f"window {number + 1} of {options.windows}", file=sys.stderr)

    manifest = {
        "model": options.model,
        "dtype": options.dtype,
        "device": options.device,
        "torch": torch.__version__,
        "context_length": options.context,
        "stride": options.stride,
        "windows": windows,
    }
    (options.out / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    main()
