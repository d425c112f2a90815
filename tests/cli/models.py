"""Writes small GGUF and safetensors files, healthy or damaged, and scans them."""

import json
import re
import struct
from dataclasses import dataclass

import numpy as np

from support import reproaudit, validated, write

GGML_IDS = {"F32": 0, "F16": 1, "Q8_0": 8, "I32": 26, "F64": 28, "BF16": 30}


@dataclass
class Stored:
    """A tensor as a file stores it. `type` is a name, or a ggml type id."""

    type: str | int
    shape: tuple
    data: bytes


def round_to_bf16(values):
    bits = np.asarray(values, "<f4").view("<u4")
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype("<u4").view("<f4")


def round_to_f16(values):
    return np.asarray(values, "<f2").astype("<f4")


def in_high_half(values):
    """Imitates a faulty converter, which puts each value's f16 bits in the high half of an F32."""
    return (np.asarray(values, "<f2").view("<u2").astype("<u4") << 16).view("<f4")


def f32(values):
    return Stored("F32", np.shape(values), np.asarray(values, "<f4").tobytes())


def f16(values):
    return Stored("F16", np.shape(values), np.asarray(values, "<f2").tobytes())


def bf16(values):
    highs = round_to_bf16(values).view("<u4") >> 16
    return Stored("BF16", np.shape(values), highs.astype("<u2").tobytes())


def q8_0(values):
    groups = np.reshape(values, (-1, 32))
    blocks = np.zeros(len(groups), [("scale", "<f2"), ("codes", "i1", 32)])
    scales = np.abs(groups).max(axis=1, keepdims=True) / 127
    blocks["scale"] = scales[:, 0]
    blocks["codes"] = np.round(groups / np.where(scales > 0, scales, 1))
    return Stored("Q8_0", np.shape(values), blocks.tobytes())


def weights(*shape, seed=0, mean=0.0, sd=0.02):
    return np.random.default_rng(seed).normal(mean, sd, shape).astype("<f4")


def norm(seed=0, mean=1.0, size=256):
    return weights(size, seed=seed, mean=mean, sd=mean / 10)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values, dtype="f8"))))


def gguf_text(text):
    data = text.encode() if isinstance(text, str) else text
    return struct.pack("<Q", len(data)) + data


def gguf_value(value):
    if isinstance(value, bytes):  # already encoded, with its type id
        return value
    if isinstance(value, str):
        return struct.pack("<I", 8) + gguf_text(value)
    return struct.pack("<II", 4, value)


def gguf_bytes(tensors, keys=None, version=3, offsets=None, alignment=32):
    """`offsets` maps tensor names to wrong offsets to write in the header."""
    keys = {"general.architecture": "llama"} if keys is None else keys
    header = b"GGUF" + struct.pack("<IQQ", version, len(tensors), len(keys))
    header += b"".join(gguf_text(key) + gguf_value(value) for key, value in keys.items())
    data = bytearray()
    for name, tensor in tensors.items():
        rank = len(tensor.shape)
        header += gguf_text(name) + struct.pack(f"<I{rank}Q", rank, *reversed(tensor.shape))
        offset = (offsets or {}).get(name, len(data))
        header += struct.pack("<IQ", GGML_IDS.get(tensor.type, tensor.type), offset)
        data += tensor.data + bytes(-len(tensor.data) % alignment)
    return header + bytes(-len(header) % alignment) + data


def gguf(tensors, path="m.gguf", **options):
    return write(path, gguf_bytes(tensors, **options))


def safetensors_bytes(tensors):
    header, end = {}, 0
    for name, tensor in tensors.items():
        start, end = end, end + len(tensor.data)
        header[name] = {"dtype": tensor.type, "shape": tensor.shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + b"".join(t.data for t in tensors.values())


def safetensors(tensors, path="m.safetensors"):
    return write(path, safetensors_bytes(tensors))


def layers(count=4):
    """The tensors of a healthy model."""
    tensors = {}
    for layer in range(count):
        tensors[f"blk.{layer}.attn_norm.weight"] = f32(round_to_bf16(norm(layer)))
        tensors[f"blk.{layer}.ffn_up.weight"] = f16(weights(32, 256, seed=layer))
    return tensors


class Scan(dict):
    def tensor(self, name):
        return next(tensor for tensor in self["tensors"] if tensor["name"] == name)

    @property
    def found(self):
        """A (code, name) pair for each finding. The name is the tensor's, or else the file's."""
        return [(each["code"], each.get("tensor", each["file"])) for each in self["findings"]]


def scan(*arguments, check_schema=True):
    """Returns the JSON report, after checking the decision and exit code against the findings."""
    result = reproaudit("scan", *arguments, "--format", "json")
    assert result.returncode != 2, result.stderr
    report = Scan(validated(result.stdout, "scan") if check_schema else json.loads(result.stdout))
    assert not re.search(r"\{\w+\}", result.stdout), "a message has an unfilled placeholder"
    severities = {finding["severity"] for finding in report["findings"]}
    worst = next((word for word in ("faulty", "suspect") if word in severities), "clean")
    assert (report["decision"], result.returncode) == (worst, int(worst == "faulty"))
    return report
