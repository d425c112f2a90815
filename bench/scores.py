"""Measures how often gate and audit block or pass simulated scores.

Usage: scores.py [--trials N] [--seed N] [--only TEXT] [--tolerance T]

Most items are always right or always wrong. The rest are coin tosses, and their share gives the
flip rate. A loss makes some of the right items wrong. The decisions come from the real binary.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BINARY = os.environ.get("REPROAUDIT", str(Path(__file__).parents[1] / "build" / "reproaudit"))
EXIT_WORDS = {0: "pass", 1: "block", 3: "gap"}
Outcomes = NDArray[np.float64]  # a row for each unit, and a column for each of its answers
Run = dict[str, Outcomes]


@dataclass(frozen=True)
class Design:
    tasks: tuple[int, ...] = (1319,)  # the number of units in each
    accuracy: float = 0.8
    flip_rate: float = 0.03
    samples: int = 1  # of each item
    questions: int = 1  # on each passage. They all flip together
    has_items: bool = True
    loss: float = 0  # in accuracy
    losing_tasks: int | None = None  # the first so many, or all


ONE_TASK = Design()
SUITE = Design(tasks=(100,) * 20 + (200,) * 25 + (400,) * 9 + (1150,) * 3, flip_rate=0.02)
SAMPLED = Design(tasks=(30,), accuracy=0.6, flip_rate=0.17, samples=16)
PASSAGES = Design(tasks=(300,), flip_rate=0.04, questions=5)
DESIGNS = {
    "1,319 items": ONE_TASK,
    "1,319 items, 2 points lost": replace(ONE_TASK, loss=0.02),
    "57 tasks": SUITE,
    "57 tasks, 10 points lost in one of 100 items": replace(SUITE, loss=0.1, losing_tasks=1),
    "57 tasks, totals only": replace(SUITE, has_items=False),
    "30 items, 16 samples": SAMPLED,
    "30 items, 16 samples, 10 points lost": replace(SAMPLED, loss=0.1),
    "300 passages, 5 questions": PASSAGES,
}


def draw_runs(design: Design, rng: np.random.Generator, count: int = 2) -> list[Run]:
    """Reruns of one evaluation. Only the last has the loss."""
    runs: list[Run] = [{} for _ in range(count)]
    for index, units in enumerate(design.tasks):
        tossed = 2 * design.flip_rate * (rng.uniform(0.3, 1.7) if len(design.tasks) > 1 else 1)
        right = design.accuracy - tossed / 2
        chances = rng.choice([1, 0.5, 0], units, p=[right, tossed, 1 - right - tossed])
        for number, run in enumerate(runs, 1):
            if number == count and index < (design.losing_tasks or len(design.tasks)):
                chances[np.flatnonzero(chances == 1)[: round(design.loss * units)]] = 0
            answers = rng.random((units, design.samples)) < chances[:, None]
            run[f"task{index}"] = answers.astype(float)
    return runs


def describe_task(design: Design, outcomes: Outcomes) -> dict[str, Any]:
    if not design.has_items:
        return {"passed": outcomes.sum(), "total": outcomes.size}
    means = np.repeat(outcomes.mean(axis=1), design.questions).tolist()
    description: dict[str, Any] = {"items": dict(enumerate(means))}
    if design.samples > 1:
        description["answers"] = dict.fromkeys(range(len(means)), design.samples)
    if design.questions > 1:
        description["clusters"] = {i: f"p{i // design.questions}" for i in range(len(means))}
    return description


def write_record(design: Design, run: Run, path: Path) -> Path:
    results = {task: {"acc": outcomes.mean()} for task, outcomes in run.items()}
    described = {
        f"{task}.acc": describe_task(design, outcomes) | {"suite": "exam"}
        for task, outcomes in run.items()
    }
    path.write_text(json.dumps({"results": results, "quantities": described}))
    return path


def measure(design: Design, trials: int, seed: int, *flags: str) -> dict[str, Counter[str]]:
    """How often each command ends in each way."""
    counts: dict[str, Counter[str]] = {"gate": Counter(), "audit": Counter()}
    with tempfile.TemporaryDirectory() as folder:
        for trial in range(trials):
            runs = draw_runs(design, np.random.default_rng([seed, trial]))
            paths = [write_record(design, r, Path(folder, f"{i}.json")) for i, r in enumerate(runs)]
            for command, count in counts.items():
                arguments = [BINARY, command, *map(str, paths), *flags, "--format", "csv"]
                status = subprocess.run(arguments, stdout=subprocess.DEVNULL, check=False)
                count[EXIT_WORDS[status.returncode]] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="")
    parser.add_argument("--tolerance", default="2%")
    options = parser.parse_args()
    print("| Evaluation | Gate blocks | Gate passes | Audit blocks | Audit passes |")
    print("|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        if options.only not in name:
            continue
        counts = measure(design, options.trials, options.seed, "--tolerance", options.tolerance)
        shares = (c[end] / options.trials for c in counts.values() for end in ("block", "pass"))
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
