"""Data for gate.py: reads or simulates launches, and injects slowdowns into them."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]  # indexed by launch, then by sample if there are samples
Run = dict[str, Values]
Random = np.random.Generator

LOOKS = (12, 16, 24, 32, 48, 64, 96, 128)  # between these, the gate repeats its last answer


def read_trace(path: Path) -> Run:
    launches = [json.loads(line)["results"] for line in path.read_text().splitlines()]
    return {name: np.array([launch[name] for launch in launches], float) for name in launches[0]}


def interleave(launches: Run, rng: Random | None) -> tuple[Run, Run]:
    """Splits launches into base and head: randomly in each round, or in halves without `rng`."""
    rounds = len(next(iter(launches.values()))) // 2
    if rng:
        first = 2 * np.arange(rounds) + rng.integers(2, size=rounds)
        second = first ^ 1
    else:
        first = np.arange(rounds)
        second = first + rounds
    return (
        {name: values[first] for name, values in launches.items()},
        {name: values[second] for name, values in launches.items()},
    )


def stall(values: Values, rng: Random) -> Values:
    """Makes one sample of each launch take 60% longer."""
    slowed = values.copy()
    slowed[np.arange(len(values)), rng.integers(values.shape[1], size=len(values))] /= 1.6
    return slowed


def slow_quarter(values: Values, rng: Random) -> Values:
    slowed = values.copy()
    slowed[rng.random(len(values)) < 0.25] /= 2
    return slowed


# Each change is applied to a throughput, so a lower value is slower.
CHANGES: dict[str, Callable[[Values, Random], Values]] = {
    "none": lambda values, _: values,
    "2%": lambda values, _: values * 0.98,
    "5%": lambda values, _: values * 0.95,
    "10%": lambda values, _: values * 0.90,
    "stall": stall,
    "quarter": slow_quarter,
}
NOISES = ("normal", "heavy-tailed", "drifting", "tied")


def simulate(noise: str, quantities: int, launches: int, rng: Random, samples: int = 3) -> Run:
    """Independent throughputs, the hardest case for a joint test. The noise is so large that any
    significant change also exceeds the tolerance, so the tolerance prevents no false positives."""
    shape = (quantities, launches, 1)
    if noise == "heavy-tailed":
        logs = np.clip(0.05 * rng.standard_t(1.5, shape), -5, 5)
    else:
        logs = 0.1 * rng.normal(size=shape)
    if noise == "drifting":
        steps = 0.05 * rng.normal(size=shape) - 0.01
        logs = logs / 2 + np.cumsum(steps, axis=1)
    values = 100 * np.exp(logs + 0.03 * rng.normal(size=(quantities, launches, samples)))
    if noise == "tied":
        values = np.round(values / 20) * 20
    return {
        f"test{i}_tps": values[i] if samples > 1 else values[i, :, 0] for i in range(quantities)
    }
