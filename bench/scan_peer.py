#!/usr/bin/env python3
"""The baseline for scan.py: the value checks of reproaudit scan, written with gguf and numpy.

It prints each tensor's RMS and findings. Like reproaudit scan, it reads only the block scales of a
quantised tensor, and gives the RMS of those.
"""

import json
import re
import sys
from collections import defaultdict
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 16  # values at a time, so that numpy's temporaries stay in the cache
ZERO_RUN_BYTES = 4096
SCALES = {"Q8_0": [0], "Q4_K": [0, 1]}  # where a block's scales are, in 16-bit words


def columns(tensor: Any) -> list[NDArray[Any]]:
    if tensor.tensor_type.name not in SCALES:
        return [np.asarray(tensor.data).reshape(-1)]
    words = gguf.GGML_QUANT_SIZES[tensor.tensor_type][1] // 2
    blocks = np.asarray(tensor.data).view("<f2").reshape(-1, words)
    return [blocks[:, word] for word in SCALES[tensor.tensor_type.name]]


def rms(values: NDArray[Any]) -> float:
    """NaN or infinite if any value is."""
    total = 0.0
    for start in range(0, len(values), CHUNK):
        chunk = values[start : start + CHUNK].astype(np.float32, copy=False)
        total += float(chunk @ chunk)
    return float(np.sqrt(total / len(values)))


def has_run_of_zeros(values: NDArray[Any], min_length: int) -> bool:
    for probe in np.flatnonzero(values[::min_length] == 0) * min_length:
        around = values[max(probe - min_length, 0) : probe + min_length]
        edges = np.flatnonzero(np.concatenate(([1], around != 0, [1])))
        if np.diff(edges).max() > min_length:
            return True
    return False


def check_halves(values: NDArray[Any], result: dict[str, Any]) -> None:
    halves = values.view("<u2")
    result["zero_low_share"] = 1 - np.count_nonzero(halves[::2]) / len(values)
    result["rms_as_f16"] = rms(halves[1::2].view("<f2"))
    if result["zero_low_share"] == 1:
        magnitudes = np.unique(halves[1 : 2 * CHUNK : 2] & 0x7FFF)
        normal = magnitudes[magnitudes >= 0x400]
        if len(normal) >= 8 and np.bitwise_or.reduce(normal) & 0xF == 8:
            result["findings"].append("high_half")


def check(tensor: Any) -> dict[str, Any]:
    first, *others = columns(tensor)
    result: dict[str, Any] = {"rms": rms(first), "findings": []}
    if not np.isfinite([result["rms"], *map(rms, others)]).all():
        result["findings"].append("non_finite")
    if has_run_of_zeros(first, ZERO_RUN_BYTES // first.strides[0]):
        result["findings"].append("zeroed" if result["rms"] else "all_zero")
    if tensor.tensor_type.name == "F32":
        check_halves(first, result)
    return result


def main() -> None:
    results = {tensor.name: check(tensor) for tensor in gguf.GGUFReader(sys.argv[1]).tensors}
    families = defaultdict(list)
    for name, result in results.items():
        families[re.sub(r"\.\d+\.", ".N.", name)].append(result)
    for members in families.values():
        median = np.nanmedian([member["rms"] for member in members])
        for member in members:
            if not member["findings"] and not median / 20 < member["rms"] < median * 20:
                member["findings"].append("out_of_scale")
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
