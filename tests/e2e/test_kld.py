"""Runs kld on logits saved by llama.cpp, and by transformers through the example script."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from logits import assert_agrees, divergences, kld, llama_base, log_probabilities
from support import ROOT

CONTEXT = 128
# The tolerances below depend on the text, so do not edit the corpus.
TEXT = ROOT / "tests" / "e2e" / "corpus.txt"
LLAMA = ["llama-perplexity", "-t", "1", "-c", str(CONTEXT), "-b", str(CONTEXT), "--chunks", "2"]


def model(name):
    if "MODELS" not in os.environ:
        pytest.skip("MODELS does not name the folder of models")
    return Path(os.environ["MODELS"]) / name


def capture(monkeypatch, source, text, out, *flags):
    """Runs the example script, and returns the logits and token ids of its two windows."""
    layout = ["--context", CONTEXT, "--stride", CONTEXT, "--windows", 2]
    monkeypatch.setattr(sys, "argv", list(map(str, ["", source, text, out, *layout, *flags])))
    runpy.run_path(str(ROOT / "examples/kld/capture.py"), run_name="__main__")
    windows = [load_file(f"{out}/logits_{number}.safetensors") for number in range(2)]
    return (
        np.array([window["logits"].float().numpy() for window in windows]),
        np.array([window["token_ids"].numpy() for window in windows]),
    )


def test_random_weights_on_the_default_device_agree_with_float64(monkeypatch):
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(1)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    config = LlamaConfig(vocab_size=20011, num_attention_heads=4, initializer_range=0.3, **sizes)
    LlamaForCausalLM(config).save_pretrained("random")
    Path("ids.json").write_text(json.dumps(torch.randint(20011, (2 * CONTEXT,)).tolist()))
    reference, _ = capture(monkeypatch, "random", "ids.json", "r", "--dtype", "float32")
    candidate, _ = capture(monkeypatch, "random", "ids.json", "c", "--dtype", "float16")
    record = kld("r", "c")
    device = record["workload"]["kld_reference"]["manifest"]["device"]
    print(device, record["results"]["kld"])
    assert device == ("cuda" if torch.cuda.is_available() else "cpu")
    assert_agrees(record["results"]["kld"], divergences(reference, candidate))


def test_a_real_model_in_f32_and_bf16_agrees_with_float64(monkeypatch):
    source = model("SmolLM2-135M-Instruct")
    reference, ids = capture(monkeypatch, source, TEXT, "r", "--dtype", "float32")
    candidate, _ = capture(monkeypatch, source, TEXT, "c", "--dtype", "bfloat16")
    record = kld("r", "c")
    results, details = record["results"]["kld"], record["details"]["kld"]
    rows = divergences(reference, candidate)
    print(results, "float64:", rows.mean(), np.median(rows), np.quantile(rows, 0.99))
    assert_agrees(results, rows)
    losses = -np.take_along_axis(log_probabilities(candidate), ids[:, 1:, None], -1)
    assert results["ppl"] == pytest.approx(np.exp(losses.mean()), rel=1e-6)
    assert (details["tokens_checked"], details["hashes_checked"]) == ("all", 4)

    # After conversion to base files, the reported lower bound is close to the true mean.
    llama_base("r.kld", reference, ids)
    llama_base("c.kld", candidate, ids)
    from_base = kld("r.kld", "c.kld")
    true_mean = rows.reshape(2, -1)[:, CONTEXT // 2 :].mean()
    bound = from_base["details"]["kld"]["clamp"]["mean_lower_bound"]
    print("base files:", from_base["results"]["kld"]["mean"], "bound:", bound, "true:", true_mean)
    assert 0.98 * true_mean < bound < true_mean + 1e-6


def llama_cpp(name, *flags):
    command = [*LLAMA, "-m", model(name), "-f", TEXT, "--kl-divergence-base", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_two_base_files_match_the_llama_cpp_log_and_can_be_compared_with_transformers(monkeypatch):
    llama_cpp("smollm2-f16.gguf", "r.kld")
    llama_cpp("smollm2-q4_k_m.gguf", "c.kld")
    # llama-perplexity sometimes loses the end of its output.
    logs = (llama_cpp("smollm2-q4_k_m.gguf", "r.kld", "--kl-divergence") for _ in range(5))
    log = next(log for log in logs if "Same top p:" in log)
    printed = float(re.search(r"Mean +KLD: +([\d.]+)", log)[1])
    record = kld("r.kld", "c.kld")
    mean, clamp = record["results"]["kld"]["mean"], record["details"]["kld"]["clamp"]
    print("llama.cpp:", printed, "reproaudit:", mean, clamp)
    # llama.cpp used the candidate's exact logits, whereas kld reads the clamped ones.
    assert -1e-5 < printed - mean < 1e-5 + 2 * clamp["mass_clamped"]

    ids = np.fromfile("r.kld", "i4", 2 * CONTEXT, offset=20)
    Path("ids.json").write_text(json.dumps(ids.tolist()))
    capture(monkeypatch, model("SmolLM2-135M-Instruct"), "ids.json", "hf", "--dtype", "float32")
    across = kld("hf", "r.kld")
    print("transformers against llama.cpp:", across["results"]["kld"])
    assert across["workload"]["kld_positions"] == 2 * (CONTEXT // 2 - 1)
    assert across["results"]["kld"]["mean"] < mean / 50
