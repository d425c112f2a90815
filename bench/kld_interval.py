#!/usr/bin/env python3
"""Counts how often the 95% interval of kld's mean covers the true mean, on simulated studies.

A row's divergence is log-normal. Its logarithm is the sum of a slow drift along the text and of
random terms for the token, the window and the row. Needs numpy and scipy.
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
DRIFT_SD, TOKEN_SD, WINDOW_SD, ROW_SD = 0.5, 1.0, 0.15, 0.5  # standard deviations of the logarithm
DRIFT_CORRELATION = 0.98  # between neighbouring positions
SCALE = 0.005
TRUE_MEAN = SCALE * np.exp((DRIFT_SD**2 + TOKEN_SD**2 + WINDOW_SD**2 + ROW_SD**2) / 2)
LAYOUTS = [(100, 2047, 512), (20, 2047, 512), (100, 255, 512), (4, 255, 512), (1, 2047, 512)]


def simulate(
    generator: np.random.Generator, windows: int, rows: int, stride: int
) -> NDArray[np.float64]:
    length = (windows - 1) * stride + rows
    steps = generator.standard_normal(length + 500) * DRIFT_SD * np.sqrt(1 - DRIFT_CORRELATION**2)
    drift = lfilter([1], [1, -DRIFT_CORRELATION], steps)[500:]
    text = drift + TOKEN_SD * generator.standard_normal(length)
    logs = np.array([text[start : start + rows] for start in stride * np.arange(windows)])
    logs += ROW_SD * generator.standard_normal(logs.shape)
    # A single window cannot show variation between windows, so give it the average effect.
    logs += WINDOW_SD * generator.standard_normal((windows, 1)) if windows > 1 else WINDOW_SD**2 / 2
    return np.asarray(SCALE * np.exp(logs))


def interval(
    binary: Path, folder: Path, divergences: NDArray[np.float64], stride: int
) -> list[float]:
    """kld's interval for logits that have the given divergences.

    The KL divergence from the logits (0, 0) to the logits (x, -x) is ln cosh x.
    """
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
            covered = covered_if_independent = 0
            for _ in range(arguments.studies):
                values = simulate(generator, windows, rows, stride)
                low, high = interval(arguments.binary.resolve(), Path(folder), values, stride)
                covered += low <= TRUE_MEAN <= high
                naive_half_width = 1.96 * values.std() / np.sqrt(values.size)
                covered_if_independent += abs(values.mean() - TRUE_MEAN) <= naive_half_width
            rate = covered / arguments.studies
            naive_rate = covered_if_independent / arguments.studies
            print(f"{windows:7} {rows:6} {stride:7} {rate:8.1%} {naive_rate:25.1%}", flush=True)


if __name__ == "__main__":
    main()
