#!/usr/bin/env python3
"""Measures reproaudit run: its overhead, its timings against hyperfine's, and its gate.

Exits with 1 if a result misses its target. It needs hyperfine and sha256sum, and a quiet machine.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WORK_BYTES = 5_000_000


@dataclass
class Bench:
    binary: Path
    folder: Path
    run_count: int = 0

    def run(self, *arguments: str | Path) -> Path:
        self.run_count += 1
        out = self.folder / f"out{self.run_count}"
        command = [self.binary, "run", *arguments, "--out", out]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 2:
            sys.exit(result.stderr)
        return out

    def rounds(self, words: list[str], rounds: int) -> list[float]:
        """The wall time in each round of one command, in milliseconds."""
        measurement = {"plugin": "command", "settings": {"command": words}}
        plan = {"measurements": {"m": measurement}, "audit": {"runs": 1}, "rounds": rounds}
        path = self.folder / "plan.json"
        path.write_text(json.dumps(plan))
        return [r["results"]["wall_time_ms"] for r in read(self.run(path) / "r1.json")["rounds"]]

    def hyperfine(self, words: list[str], runs: int) -> list[float]:
        path = self.folder / "hyperfine.json"
        flags = ["-N", "--warmup=1", f"--runs={runs}", f"--export-json={path}"]
        subprocess.run(["hyperfine", *flags, " ".join(words)], capture_output=True, check=True)
        return [1000 * seconds for seconds in read(path)["results"][0]["times"]]

    def hash_command(self, scale: float) -> list[str]:
        """A command whose running time is proportional to `scale`."""
        path = self.folder / f"work-{scale}"
        path.write_bytes(bytes(round(WORK_BYTES * scale)))
        return ["sha256sum", str(path)]

    def gate(self, base: list[str], head: list[str]) -> tuple[str, int]:
        out = self.run("--base", " ".join(base), "--head", " ".join(head))
        return read(out / "verdict.json")["decision"], len(read(out / "head.json")["rounds"])


def read(path: Path) -> Any:
    return json.loads(path.read_text())


def overhead(bench: Bench) -> Iterator[tuple[str, bool]]:
    launches = 1000
    start = time.perf_counter()
    measured_ms = bench.rounds(["true"], launches)
    per_launch = (1000 * (time.perf_counter() - start) - sum(measured_ms)) / launches
    text = f"Overhead: {per_launch:.2f} ms per launch, at one launch per round (target: under 5)"
    yield text, per_launch < 5


def agreement(bench: Bench) -> Iterator[tuple[str, bool]]:
    for words in (["true"], bench.hash_command(1), ["sleep", "0.05"]):
        reproaudit_ms: list[float] = []
        hyperfine_ms: list[float] = []
        for _ in range(100):  # alternate often, so that drift affects both equally
            reproaudit_ms += bench.rounds(words, 3)
            hyperfine_ms += bench.hyperfine(words, 3)
        a, b = statistics.median(reproaudit_ms), statistics.median(hyperfine_ms)
        text = f"{words[0]}: {a:.2f} ms, and by hyperfine {b:.2f} ms (target: 2% or 0.3 ms)"
        yield text, abs(a - b) <= max(0.02 * b, 0.3)


def slowdown(bench: Bench) -> Iterator[tuple[str, bool]]:
    base, head = bench.hash_command(1), bench.hash_command(1.2)
    gates = [bench.gate(base, head) for _ in range(21)]
    rounds = statistics.median(n if decision == "regression" else 999 for decision, n in gates)
    decisions = dict(Counter(decision for decision, _ in gates))
    yield f"20% more work: {decisions}, median {rounds} rounds (target: 16)", rounds <= 16


def no_change(bench: Bench) -> Iterator[tuple[str, bool]]:
    work = bench.hash_command(1)
    decisions = Counter(bench.gate(work, work)[0] for _ in range(100))
    text = f"A command against itself: {dict(decisions)} (target: at most 3 regressions)"
    yield text, decisions["regression"] <= 3


def main() -> int:
    parts = {part.__name__: part for part in (overhead, agreement, slowdown, no_change)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=ROOT / "build" / "reproaudit")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.binary, Path(folder))
        for name in [options.only] if options.only else parts:
            for text, is_met in parts[name](bench):
                missed |= not is_met
                print(text, "met" if is_met else "MISSED", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
