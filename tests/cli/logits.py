"""Writes files of logits, and computes kld's expected results in float64."""

import json
import struct
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from support import reproaudit, validated, write

DTYPES = {"float64": "F64", "float32": "F32", "float16": "F16", "int64": "I64", "int32": "I32"}


def kld(*arguments):
    result = reproaudit("kld", *arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return validated(result.stdout, "run")


def kld_results(*arguments):
    return kld(*arguments)["results"]["kld"]


def notes(record):
    return " ".join(record["details"]["kld"]["notes"])


def note_codes(record):
    return record["details"]["kld"]["note_codes"]


def pair(rows=40, width=300, noise=0.1, seed=1):
    generator = np.random.default_rng(seed)
    reference = 3 * generator.standard_normal((rows, width))
    candidate = reference + noise * generator.standard_normal((rows, width))
    return reference.astype("f4"), candidate.astype("f4")


def token_ids(count, width=300, seed=2):
    return np.random.default_rng(seed).integers(width, size=count)


def to_bf16(values):
    """Truncates the values to BF16 precision, and returns them as float32."""
    return (values.astype("f4").view("u4") & 0xFFFF0000).view("f4")


def safetensors(path, *, bf16=False, misalign=0, **tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        dtype, stored = DTYPES[values.dtype.name], values
        if bf16 and dtype == "F32":
            dtype, stored = "BF16", (values.view("u4") >> 16).astype("u2")
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += stored.tobytes()
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8 + misalign)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write(path, struct.pack("<Q", len(text)) + text + data)


def npy(path, values):
    np.save(path, values)
    return Path(path)


def folder(path, windows, tokens=None, /, **manifest):
    for number, logits in enumerate(windows):
        ids = {} if tokens is None else {"token_ids": tokens[number]}
        safetensors(f"{path}/logits_{number}.safetensors", logits=logits, **ids)
    if manifest:
        write(f"{path}/manifest.json", manifest)
    return Path(path)


def llama_base(path, logits, tokens, span=16):
    """Writes a llama.cpp base file, and returns the log-probabilities that it stores."""
    chunks, context = tokens.shape
    width = logits.shape[-1]
    data = b"_logits_" + struct.pack("<3i", context, width, chunks) + tokens.astype("i4").tobytes()
    decoded = []
    for row in log_probabilities(logits[:, context // 2 : context - 1].reshape(-1, width)):
        floor = np.float32(max(row.min(), row.max() - span))
        scale = np.float32((row.max() - floor) / 65535)
        codes = np.rint(np.maximum(row - floor, 0) / scale).astype("u2")
        data += struct.pack("<2f", scale, floor) + codes.tobytes() + b"\0\0" * (width % 2)
        decoded.append(scale * codes.astype("f4") + floor)
    write(path, data)
    return np.array(decoded, dtype="f8")


def log_probabilities(logits):
    return log_softmax(np.asarray(logits, dtype="f8"), axis=-1)


def divergences(reference, candidate):
    p, q = log_probabilities(reference), log_probabilities(candidate)
    with np.errstate(invalid="ignore"):
        return np.where(np.exp(p) > 0, np.exp(p) * (p - q), 0).sum(axis=-1).ravel()


def assert_agrees(results, rows):
    expected = {
        "mean": rows.mean(),
        "median": np.median(rows),
        "p99": np.quantile(rows, 0.99),
        "max": rows.max(),
    }
    for name, value in expected.items():
        assert abs(results[name] - value) <= 1e-5 * value + 1e-9, (name, results[name], value)
