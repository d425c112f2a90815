"""Measures how often compare's ranks are wrong, and its speed on many systems.

Usage: compare.py [--trials N] [--only ranks|speed]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BINARY = os.environ.get("REPROAUDIT", str(Path(__file__).parents[1] / "build" / "reproaudit"))
EQUAL = (0.0,) * 8
SPREAD = tuple(0.06 * step for step in range(8))


def draw(skills: tuple[float, ...], items: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """A row of outcomes for each system. All systems find the same items hard."""
    difficulty = rng.normal(size=items)
    luck = rng.normal(scale=0.6, size=(len(skills), items))
    return np.array(np.array(skills)[:, None] + 0.5 - difficulty + luck > 0, dtype=np.int64)


def write_tables(outcomes: NDArray[np.int64], folder: str) -> list[str]:
    paths = [str(Path(folder, f"s{system}.csv")) for system in range(len(outcomes))]
    for path, row in zip(paths, outcomes.tolist(), strict=True):
        Path(path).write_text("id,correct\n" + "".join(f"{i},{x}\n" for i, x in enumerate(row)))
    return paths


def ranks_of(outcomes: NDArray[np.int64]) -> list[list[int]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [BINARY, "compare", *write_tables(outcomes, folder), "--format", "json"]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [cell["rank"] for cell in result["quantities"][0]["cells"]]


def count_errors(skills: tuple[float, ...], trials: int, seed: int) -> int:
    """The trials in which a range misses a true rank. Equal systems have all of their ranks."""
    errors = 0
    for trial in range(trials):
        ranks = ranks_of(draw(skills, 1000, np.random.default_rng([seed, trial])))
        errors += any(
            best > 1 + sum(other > skill for other in skills)
            or worst < sum(other >= skill for other in skills)
            for skill, (best, worst) in zip(skills, ranks, strict=True)
        )
    return errors


def measure_speed() -> None:
    skills = tuple(0.01 * step for step in range(50))
    with tempfile.TemporaryDirectory() as folder:
        paths = write_tables(draw(skills, 14000, np.random.default_rng(1)), folder)
        start = time.perf_counter()
        child = subprocess.Popen([BINARY, "compare", *paths], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    print(f"50 by 14,000: {seconds:.2f} s, {usage.ru_maxrss / 1000:.0f} MB, status {status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", choices=["ranks", "speed"])
    options = parser.parse_args()
    if options.only != "ranks":
        measure_speed()
    if options.only != "speed":
        for name, skills in (("equal systems ranked apart", EQUAL), ("a true rank missed", SPREAD)):
            print(f"{name}: {count_errors(skills, options.trials, 1) / options.trials:.1%}")


if __name__ == "__main__":
    main()
