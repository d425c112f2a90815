#!/usr/bin/env python3
"""Counts how often the 95% interval of kld's mean covers the truth, on simulated studies.

A row's divergence is log-normal. Its logarithm sums a slow drift along the text, a term for the
token, a term for the whole window and one for the row. Needs numpy and scipy.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

ROOT = Path(__file__).resolve().parents[1]
DRIFT, TOKEN, WINDOW, ROW = 0.5, 1.0, 0.15, 0.5  # standard deviations of the logarithm
MEMORY = 0.98  # the drift's correlation between neighbours
SCALE = 0.005
TRUTH = SCALE * np.exp((DRIFT**2 + TOKEN**2 + WINDOW**2 + ROW**2) / 2)
LAYOUTS = [(100, 2047, 512), (20, 2047, 512), (100, 255, 512), (4, 255, 512), (1, 2047, 512)]


def simulate(
    generator: np.random.Generator, windows: int, rows: int, stride: int
) -> NDArray[np.float64]:
    length = (windows - 1) * stride + rows
    steps = generator.standard_normal(length + 500) * DRIFT * np.sqrt(1 - MEMORY**2)
    text = lfilter([1], [1, -MEMORY], steps)[500:] + TOKEN * generator.standard_normal(length)
    logs = np.array([text[start : start + rows] for start in stride * np.arange(windows)])
    logs += ROW * generator.standard_normal(logs.shape)
    # One window says nothing of how windows differ, so alone it is taken to be typical.
    logs += WINDOW * generator.standard_normal((windows, 1)) if windows > 1 else WINDOW**2 / 2
    return np.asarray(SCALE * np.exp(logs))


def interval(
    binary: Path, folder: Path, divergences: NDArray[np.float64], stride: int
) -> list[float]:
    """Against two equal logits, the logits x and -x are ln cosh x away."""
    gaps = np.arccosh(np.exp(divergences))
    np.save(folder / "c.npy", np.stack([gaps, -gaps], axis=-1).astype("f4"))
    np.save(folder / "r.npy", np.zeros((*gaps.shape, 2), "f4"))
    command = [str(binary), "kld", "r.npy", "c.npy", f"--stride={stride}", "--format=json"]
    record = json.loads(subprocess.check_output(command, cwd=folder))
    return list(record["details"]["kld"]["mean_interval"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "reproaudit")
    parser.add_argument("--studies", type=int, default=400)
    arguments = parser.parse_args()
    generator = np.random.default_rng(1)
    print("windows   rows  stride  covered  if rows were independent")
    with tempfile.TemporaryDirectory() as folder:
        for windows, rows, stride in LAYOUTS:
            ours = naive = 0
            for _ in range(arguments.studies):
                values = simulate(generator, windows, rows, stride)
                low, high = interval(arguments.binary.resolve(), Path(folder), values, stride)
                ours += low <= TRUTH <= high
                naive += abs(values.mean() - TRUTH) <= 1.96 * values.std() / np.sqrt(values.size)
            shares = f"{ours / arguments.studies:8.1%} {naive / arguments.studies:25.1%}"
            print(f"{windows:7} {rows:6} {stride:7} {shares}", flush=True)


if __name__ == "__main__":
    main()
