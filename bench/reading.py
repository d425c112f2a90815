#!/usr/bin/env python3
"""Measures the time and memory that reproaudit takes on small, large and huge inputs.

Exits with 1 if a result misses its target. The inputs are generated in a temporary folder, which
needs 1 GB of free space.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
METRICS = ("ppl", "acc", "tg128_tps", "ttft_ms", "peak_rss_kib")
NOISY = METRICS[2:]


@dataclass
class Cost:
    seconds: float
    megabytes: float


@dataclass
class Result:
    name: str
    value: float
    target: float
    unit: str


def launch(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    if process.returncode not in (0, 1, 3):
        sys.exit(f"failed with exit code {process.returncode}: {command}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def measure(command: list[str | Path], launches: int) -> Cost:
    """The median time, and the largest peak of memory."""
    costs = [launch(command) for _ in range(launches)]
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    )


def write_record(path: Path, quantities: int, seed: int) -> Path:
    """Writes one model at a time, because a child's peak memory includes this process's."""
    truth, noise = random.Random(0), random.Random(seed)
    with path.open("w") as file:
        file.write('{"results": {')
        for model in range(quantities // len(METRICS)):
            results = {
                metric: truth.uniform(1, 100) * (noise.gauss(1, 0.02) if metric in NOISY else 1)
                for metric in METRICS
            }
            file.write(f'{"," if model else ""}\n"model-{model}": {json.dumps(results)}')
        file.write("}}\n")
    return path


def write_samples(path: Path, size: int) -> Path:
    """An lm-eval samples file with a five-shot prompt of about 4 kB in each line."""
    prompt = 'Question: which of "these" is right?\nAnswer: the first.\n\n' * 70
    with path.open("w") as file:
        doc_id = written = 0
        while written < size:
            sample = {
                "doc_id": doc_id,
                "doc": {"question": f"question {doc_id}", "choices": ["a", "b", "c", "d"]},
                "target": "a",
                "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": " a"}},
                "resps": [[["-1.25", "False"]]],
                "filtered_resps": [["-1.25", "False"]],
                "filter": "none",
                "metrics": ["acc"],
                "doc_hash": f"{doc_id:064x}",
                "acc": float(doc_id % 3 > 0),
            }
            written += file.write(json.dumps(sample) + "\n")
            doc_id += 1
    return path


def run_benchmarks(binary: Path, folder: Path) -> Iterator[Result]:
    example = ROOT / "examples" / "re1"
    cost = measure([binary, "audit", example / "r1.json", example / "r2.json"], 51)
    yield Result("RE-1: time", 1000 * cost.seconds, 10, "ms")

    costs = []
    for count in (10_000, 100_000):
        runs = [write_record(folder / f"r{seed}.json", count, seed) for seed in (1, 2)]
        costs.append(measure([binary, "audit", *runs], 5))
    small, large = costs
    yield Result("100,000 quantities: time", large.seconds, 1.5, "s")
    yield Result("100,000 quantities: memory", large.megabytes, 400, "MB")
    yield Result("100,000 against 10,000: time", large.seconds / small.seconds, 12, "times")

    samples = write_samples(folder / "samples_quiz_2026-01-01T00-00-00.000000.jsonl", 10**9)
    cost = launch([binary, "import", samples])
    yield Result(f"1 GB of samples in {cost.seconds:.1f} s: memory", cost.megabytes, 200, "MB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=ROOT / "build" / "reproaudit")
    binary = parser.parse_args().binary
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for result in run_benchmarks(binary, Path(folder)):
            is_met = result.value <= result.target
            missed |= not is_met
            print(
                f"{result.name:<36}{result.value:8.2f} {result.unit:<6}"
                f"target {result.target:<4g} {'met' if is_met else 'MISSED'}",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
