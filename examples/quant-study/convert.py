"""Write a Hugging Face checkpoint of the SmolLM2 family as a GGUF file.

conda-forge's llama.cpp has no converter. For any other model, use llama.cpp's own
convert_hf_to_gguf.py.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

Weights = NDArray[np.float32]
TYPES = {
    "f32": (gguf.GGMLQuantizationType.F32, gguf.LlamaFileType.ALL_F32),
    "f16": (gguf.GGMLQuantizationType.F16, gguf.LlamaFileType.MOSTLY_F16),
    "bf16": (gguf.GGMLQuantizationType.BF16, gguf.LlamaFileType.MOSTLY_BF16),
}


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def to_float32(tensor: dict[str, Any]) -> Weights:
    if tensor["dtype"] == "BF16":  # numpy has no bf16, which is the high half of an f32
        values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
    else:
        values = np.frombuffer(tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]])
    weights: Weights = values.astype(np.float32).reshape(tensor["shape"])
    return weights


def pair_rotary_rows(weights: Weights, heads: int) -> Weights:
    """transformers rotates row i of a head with row i + half; ggml rotates neighbours."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).transpose(0, 2, 1, 3).reshape(rows, columns)


def convert(folder: Path, output: Path, type_name: str) -> None:
    config = read_json(folder / "config.json")
    matrix_type, file_type = TYPES[type_name]
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(folder.name)
    writer.add_file_type(file_type)
    add_dimensions(writer, config)
    add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    tensors = dict(safetensors.deserialize((folder / "model.safetensors").read_bytes()))
    for source in sorted(tensors):
        weights = to_float32(tensors[source])
        if (module := source.split(".")[-2]) in heads:
            weights = pair_rotary_rows(weights, heads[module])
        stored = matrix_type if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            raise SystemExit(f"{source} is not a tensor of a Llama model")
        writer.add_tensor(name, gguf.quantize(weights, stored), raw_dtype=stored)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the folder with model.safetensors")
    parser.add_argument("output", type=Path)
    parser.add_argument("--type", choices=TYPES, default="f16", help="the type of the matrices")
    arguments = parser.parse_args()
    convert(arguments.checkpoint, arguments.output, arguments.type)
