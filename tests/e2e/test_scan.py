"""Scans a real model, intact and damaged. Expected values come from the gguf package and ggml."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gguf
import numpy as np
import pytest
import safetensors.torch
import torch

import models
from models import Stored, f32, in_high_half, scan
from support import ROOT

MODELS = Path(os.environ["MODELS"])
CHECKPOINT = MODELS / "SmolLM2-135M-Instruct"
F16, Q4_K_M = MODELS / "smollm2-f16.gguf", MODELS / "smollm2-q4_k_m.gguf"
TYPES = gguf.GGMLQuantizationType
DEQUANTISED = [
    "Q4_0",
    "Q4_1",
    "Q5_0",
    "Q5_1",
    "Q8_0",
    "Q2_K",
    "Q3_K",
    "Q4_K",
    "Q5_K",
    "Q6_K",
    "IQ4_NL",
    "IQ4_XS",
]
# How many layers to convert and quantise. All 30 take several minutes.
LAYERS = int(os.environ.get("SCAN_LAYERS", "4"))


def run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def converted(precision, folder):
    """A checkpoint of the model's first layers in that precision, and its GGUF file."""
    checkpoint = shutil.copytree(
        CHECKPOINT, folder / precision, ignore=shutil.ignore_patterns("*.safetensors", ".*")
    )
    config = json.loads((checkpoint / "config.json").read_text())
    (checkpoint / "config.json").write_text(json.dumps(config | {"num_hidden_layers": LAYERS}))
    dtype = {"bf16": torch.bfloat16, "f16": torch.float16, "f32": torch.float32}[precision]
    generator = torch.Generator().manual_seed(0)
    tensors = {}
    for name, values in safetensors.torch.load_file(CHECKPOINT / "model.safetensors").items():
        if "layers" not in name or int(name.split(".")[2]) < LAYERS:
            # Fills the bits that bf16 lacks, as training in a wider type would have.
            filling = (torch.rand(values.shape, generator=generator) - 0.5) / 128
            tensors[name] = (values.float() * (1 + filling)).to(dtype)
    safetensors.torch.save_file(tensors, checkpoint / "model.safetensors")
    model = folder / f"{precision}.gguf"
    run(
        sys.executable,
        ROOT / "examples/quant-study/convert.py",
        checkpoint,
        model,
        "--type",
        precision,
    )
    return checkpoint, model


@pytest.fixture(scope="module")
def conversions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan")
    yield {precision: converted(precision, folder) for precision in ("bf16", "f16", "f32")}
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def _remove_large_files(tmp_path):
    yield
    for path in tmp_path.glob("*.gguf"):
        path.unlink()


def test_the_published_model_and_its_conversions_are_clean():
    assert scan(CHECKPOINT).found == []
    for model, source in ((F16, CHECKPOINT), (Q4_K_M, CHECKPOINT), (Q4_K_M, F16)):
        assert scan(model).found == []
        report = scan(model, "--against", source)
        assert (report.found, report["counts"]["not_compared"]) == ([], 0)


@pytest.mark.parametrize("precision", ["bf16", "f16", "f32"])
def test_each_precision_and_its_quantisations_are_clean(conversions, precision):
    checkpoint, model = conversions[precision]
    report = scan(model, "--against", checkpoint)
    assert report["counts"]["identical"] == report["counts"]["tensors"]
    kind = {"bf16": "widened_bf16", "f16": "widened_f16", "f32": "genuine_f32"}[precision]
    assert {t["f32"]["kind"] for t in report["tensors"] if "f32" in t} == {kind}
    assert scan(model).found == []
    for quantisation in ("Q8_0", "Q4_K_M", "Q2_K"):
        run("llama-quantize", model, "q.gguf", quantisation)
        assert scan("q.gguf").found == []
        for source in (model, checkpoint):
            report = scan("q.gguf", "--against", source)
            assert (report.found, report["counts"]["not_compared"]) == ([], 0)


def writable(model):
    """A copy of the model, and its tensors' data mapped from that copy."""
    copy = shutil.copyfile(model, "planted.gguf")
    return copy, {tensor.name: tensor.data for tensor in gguf.GGUFReader(copy, "r+").tensors}


def plant_high_halves(model):
    copy, tensors = writable(model)
    norms = [name for name in tensors if "norm" in name]
    for name in norms:
        tensors[name][:] = in_high_half(tensors[name])
    return copy, [("high_half", name) for name in norms]


def test_f16_bits_from_bf16_are_found_in_one_file():
    copy, planted = plant_high_halves(Q4_K_M)
    assert len(planted) == 61
    assert scan(copy).found == planted


def test_f16_bits_from_f16_are_found_against_the_source(conversions):
    checkpoint, model = conversions["f16"]
    copy, planted = plant_high_halves(model)
    assert scan(copy)["decision"] != "faulty"
    assert scan(copy, "--against", checkpoint).found == planted
    assert scan(copy, "--against", model).found == planted


def test_each_damaged_tensor_is_named():
    copy, tensors = writable(Q4_K_M)
    tensors["blk.1.attn_norm.weight"][7] = np.nan
    tensors["blk.2.attn_q.weight"][5, :2] = np.array([np.inf], "<f2").view(np.uint8)
    tensors["blk.3.ffn_down.weight"][:] = 0
    tensors["blk.4.ffn_up.weight"].reshape(-1)[65536:131072] = 0
    tensors["blk.5.ffn_norm.weight"] *= 100
    tensors["blk.6.ffn_gate.weight"][:] = tensors["blk.7.ffn_gate.weight"]
    tensors["blk.8.ffn_norm.weight"][100] *= 1.02
    found_without_source = [
        ("non_finite", "blk.1.attn_norm.weight"),
        ("non_finite", "blk.2.attn_q.weight"),
        ("all_zero", "blk.3.ffn_down.weight"),
        ("zeroed", "blk.4.ffn_up.weight"),
        ("out_of_scale", "blk.5.ffn_norm.weight"),
    ]
    assert scan(copy).found == found_without_source
    changed = {name for _, name in found_without_source} | {
        "blk.6.ffn_gate.weight",
        "blk.8.ffn_norm.weight",
    }
    for source in (F16, CHECKPOINT):
        found = scan(copy, "--against", source).found
        assert {name for code, name in found if code == "different"} == changed


def test_a_truncated_file_and_a_bad_offset_are_both_reported(conversions):
    copy = shutil.copyfile(conversions["f16"][1], "planted.gguf")
    *_, before, last = gguf.GGUFReader(copy, "r+").tensors
    before.field.parts[-1][0] += 32
    os.truncate(copy, os.path.getsize(copy) - 1000)
    assert scan(copy).found == [("cut_short", last.name), ("bad_offset", before.name)]


def test_shards_that_llama_cpp_splits_and_merges_match_the_original():
    run("llama-gguf-split", "--split-max-tensors", 100, "--no-tensor-first-split", Q4_K_M, "s")
    shards = sorted(Path().glob("s-*.gguf"))
    run("llama-gguf-split", "--merge", shards[0], "merged.gguf")
    for model in (shards[0], shards[2], "merged.gguf"):
        report = scan(model, "--against", Q4_K_M)
        assert (report.found, report["counts"]["identical"]) == ([], 272)
    shards[1].unlink()
    assert scan(shards[0]).found == [("missing_shard", shards[1].name)]


def test_dequantising_gives_the_bits_that_the_gguf_package_does():
    random = np.random.default_rng(0)
    blocks, floats = {}, {}
    for name in DEQUANTISED:
        values, size = gguf.GGML_QUANT_SIZES[TYPES[name]]
        data = random.integers(0, 256, (2000, size), np.uint8)
        with np.errstate(invalid="ignore"):  # random scales include NaN and Inf
            floats[name] = f32(gguf.dequantize(data, TYPES[name]))
        blocks[name] = Stored(int(TYPES[name]), (2000, values), data.tobytes())
    report = scan(models.gguf(blocks), "--against", models.gguf(floats, "floats.gguf"))
    assert report["counts"]["identical"] == len(DEQUANTISED)


@pytest.fixture(scope="module")
def ggml():
    library = ctypes.CDLL(str(Path(sys.prefix) / "lib" / "libggml-base.so"))
    pointer, size = ctypes.c_void_p, ctypes.c_int64
    library.ggml_quantize_chunk.argtypes = [
        ctypes.c_int,
        pointer,
        pointer,
        size,
        size,
        size,
        pointer,
    ]
    library.ggml_type_name.restype = ctypes.c_char_p
    return library


def type_ids(ggml):
    """The quantised types that llama-quantize can write, by ggml's own names."""
    names = {
        ggml.ggml_type_name(i).decode().upper(): i for i in range(42) if ggml.ggml_is_quantized(i)
    }
    return {name: i for name, i in names.items() if name not in ("Q8_1", "Q8_K")}


def quantise(ggml, type_id, values, importance):
    out = np.zeros(values.size // ggml.ggml_blck_size(type_id) * ggml.ggml_type_size(type_id), "u1")
    weighting = None if importance is None else importance.ctypes.data
    ggml.ggml_quantize_chunk(
        type_id, values.ctypes.data, out.ctypes.data, 0, *values.shape, weighting
    )
    return Stored(type_id, values.shape, out.tobytes())


def test_the_rms_of_every_type_that_ggml_writes_is_estimated(ggml):
    values, importance = models.weights(16, 1024), np.ones(1024, "f4")
    tensors = {name: quantise(ggml, i, values, importance) for name, i in type_ids(ggml).items()}
    report = scan(models.gguf(tensors))
    assert report.found == []
    assert len(tensors) >= 24
    for name in tensors:
        assert report.tensor(name)["type"] == name
        # One scale serves 256 ternary values, so most of them round to zero.
        assert 0.6 < report.tensor(name)["rms_estimate"] / 0.02 < 1.6, name


def test_ggmls_quantisations_match_their_source_and_unrelated_weights_do_not(ggml):
    random, shape = np.random.default_rng(0), (64, 1024)
    samples = {
        "normal": random.normal(0, 0.02, shape),
        "uniform": random.uniform(-1, 1, shape),
        "heavy": random.standard_t(2, shape) / 50,
        "ternary": random.integers(-1, 2, shape) / 10,
        "positive": random.normal(1, 0.1, shape),
        "tiny": random.normal(0, 1e-6, shape),
    }
    importances = {"even": None, "uneven": np.exp(random.normal(0, 4, shape[1])).astype("f4")}
    ids = type_ids(ggml)
    quantised, sources = {}, {}
    for name in [*DEQUANTISED, "MXFP4"]:
        for sample, values in samples.items():
            for word, importance in importances.items():
                key = f"{name}-{sample}-{word}"
                quantised[key] = quantise(ggml, ids[name], values.astype("f4"), importance)
                sources[key] = f32(values)
        for sample in ("normal", "heavy"):
            quantised[f"{name}-{sample}-other"] = quantised[f"{name}-{sample}-even"]
            sources[f"{name}-{sample}-other"] = f32(samples[sample][::-1])
    report = scan(models.gguf(quantised), "--against", models.gguf(sources, "source.gguf"))
    assert report["counts"]["not_compared"] == 0
    different = [name for code, name in report.found if code == "different"]
    assert different == [key for key in quantised if key.endswith("other")]
