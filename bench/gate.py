"""Measures the gate's false positive rate and its power, on recorded and on simulated noise.

Usage: gate.py TRACE [--trials N] [--only trace|settling|simulated|speed]

TRACE is JSON Lines: one launch of an unchanged workload on each line, as {"results": {...}}, with
lists of samples for the throughputs. reproaudit's decisions come from the real binary.
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import gate_peers
from gate_data import CHANGES, LOOKS, NOISES, Run, interleave, read_trace, simulate
from gate_settling import gate_until_decided

BINARY = os.environ.get("REPROAUDIT", str(Path(__file__).parents[1] / "build" / "reproaudit"))


def write_record(path: Path, run: Run, rounds: int, paired: bool) -> None:
    columns = {name: np.round(values[:rounds], 4).tolist() for name, values in run.items()}
    launches = [{"results": {name: columns[name][i] for name in run}} for i in range(rounds)]
    path.write_text(json.dumps({"rounds": launches} | ({"pairing": "p"} if paired else {})))


def gate(base: Run, head: Run, rounds: int, paired: bool, *flags: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "base.json"), Path(folder, "head.json")]
        for path, run in zip(paths, (base, head), strict=True):
            write_record(path, run, rounds, paired)
        status = subprocess.run([BINARY, "gate", *paths, *flags], stdout=subprocess.DEVNULL)
    return {0: "pass", 1: "regression", 3: "capability_gap"}[status.returncode]


def gate_with_repeated_looks(base: Run, head: Run, rounds: int) -> str:
    """Runs the gate at each look and stops at the first decision, as reproaudit run does."""
    for done in (look for look in LOOKS if look <= rounds):
        decision = gate(base, head, done, True, "--rounds", str(rounds))
        if decision != "capability_gap":
            break
    return decision


@dataclass(frozen=True)
class Cell:
    """The scenario for one cell of a results table."""

    design: str  # interleaved, looks, sequential or single
    change: str = "none"
    rounds: int = 32
    noise: str = "trace"
    quantities: int = 12
    peers: bool = False  # whether to also try the rules in gate_peers.py

    @property
    def is_paired(self) -> bool:
        return self.design in ("interleaved", "looks")


TRACE: Run = {}


def load_trace(path: Path) -> None:
    TRACE.update(read_trace(path))


def draw_runs(cell: Cell, rng: np.random.Generator) -> tuple[Run, Run]:
    """A base and a head from one random range of consecutive launches."""
    count = 2 * cell.rounds
    if cell.noise == "trace":
        start = rng.integers(len(next(iter(TRACE.values()))) - count + 1)
        launches = {name: values[start : start + count] for name, values in TRACE.items()}
    else:
        launches = simulate(cell.noise, cell.quantities, count, rng)
    if cell.noise == "mixed":  # some quantities pass at once, and others never do
        scales = np.geomspace(0.05, 1, cell.quantities)
        launches = {n: v**scale for (n, v), scale in zip(launches.items(), scales, strict=True)}
    base, head = interleave(launches, rng if cell.is_paired else None)
    changed_quantity = rng.choice([name for name in head if "tps" in name])
    head[changed_quantity] = CHANGES[cell.change](head[changed_quantity], rng)
    return base, head


def trial(cell: Cell, seed: int) -> dict[str, str]:
    """Each rule's decision on one pair of runs."""
    rng = np.random.default_rng(seed)
    base, head = draw_runs(cell, rng)
    if cell.design == "looks":
        decisions = {"reproaudit": gate_with_repeated_looks(base, head, cell.rounds)}
    else:
        decisions = {"reproaudit": gate(base, head, cell.rounds, cell.is_paired)}
    for name, blocks in gate_peers.RULES[cell.design].items() if cell.peers else ():
        decisions[name] = "regression" if blocks(base, head, rng) else "pass"
    return decisions


def settling_trial(cell: Cell, settles: bool, seed: int) -> tuple[str, float]:
    """In the trace each arm is a measurement, and in simulated noise each quantity is."""

    def measurement_of(name: str) -> str:
        return name if cell.noise != "trace" else "q4" if "q4" in name else "f16"

    runs = draw_runs(cell, np.random.default_rng(seed))
    return gate_until_decided(BINARY, runs, cell.rounds, measurement_of, settles)


def settling_rows(pool: ProcessPoolExecutor, seeds: range) -> Iterator[list[str]]:
    for noise, settles in itertools.product(("trace", "mixed"), (False, True)):
        unchanged, at_tolerance, slower = (
            list(
                pool.map(partial(settling_trial, Cell("looks", change, 64, noise), settles), seeds)
            )
            for change in ("none", "2%", "5%")
        )
        shares = [
            np.mean([decision == wanted for decision, _ in trials])
            for trials, wanted in [
                (unchanged, "regression"),
                (at_tolerance, "pass"),
                (slower, "regression"),
            ]
        ]
        rounds = np.mean([count for _, count in unchanged])
        yield [noise, "yes" if settles else "no", *(f"{s:.1%}" for s in shares), f"{rounds:.1f}"]


Rates = Callable[[Cell, str], dict[str, float]]


def print_table(title: str, header: list[str], rows: Iterator[list[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def blocking_rows(rates: Rates) -> Iterator[list[str]]:
    titles = {
        "single": "One launch per side",
        "sequential": "Base then head",
        "interleaved": "Interleaved",
        "looks": "Interleaved, repeated looks",
    }
    for design, title in titles.items():
        rounds = 1 if design == "single" else 32
        columns = [
            rates(Cell(design, change, rounds, peers=design != "looks"), "regression")
            for change in ("none", "5%", "10%", "stall")
        ]
        for rule in reversed(columns[0]):
            yield [f"{title}: {rule}", *(f"{column[rule]:.1%}" for column in columns)]


def passing_rows(rates: Rates) -> Iterator[list[str]]:
    for title, design, change, decision in [
        ("No change: pass", "interleaved", "none", "pass"),
        ("5% slower: pass", "interleaved", "5%", "pass"),
        ("Exactly at the tolerance, repeated looks: pass", "looks", "2%", "pass"),
        ("A quarter of launches twice as slow: pass", "interleaved", "quarter", "pass"),
        ("A quarter of launches twice as slow: regression", "interleaved", "quarter", "regression"),
    ]:
        cells = (Cell(design, change, rounds) for rounds in (32, 64, 128))
        yield [title, *(f"{rates(cell, decision)['reproaudit']:.1%}" for cell in cells)]


def simulated_rows(rates: Rates) -> Iterator[list[str]]:
    for noise in NOISES:
        cells = [Cell("interleaved", noise=noise, quantities=count) for count in (1, 12, 200)]
        cells.append(Cell("looks", noise=noise))
        yield [noise, *(f"{rates(cell, 'regression')['reproaudit']:.1%}" for cell in cells)]


def time_large_gate() -> None:
    rng = np.random.default_rng(0)
    for samples in (1, 5):
        runs = interleave(simulate("heavy-tailed", 1000, 128, rng, samples), rng)
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, "base.json"), Path(folder, "head.json")]
            for path, run in zip(paths, runs, strict=True):
                write_record(path, run, 64, True)
            seconds = []
            for _ in range(7):
                start = time.perf_counter()
                status = subprocess.run([BINARY, "gate", *paths], stdout=subprocess.DEVNULL)
                seconds.append(time.perf_counter() - start)
                assert status.returncode != 2
        print(f"\n1,000 quantities by 64 rounds by {samples}: {np.median(seconds):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trace", type=Path)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first trial")
    parser.add_argument("--only", choices=["trace", "settling", "simulated", "speed"])
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.trials)
    done: dict[Cell, list[dict[str, str]]] = {}

    with ProcessPoolExecutor(initializer=load_trace, initargs=(options.trace,)) as pool:

        def rates(cell: Cell, decision: str) -> dict[str, float]:
            if cell not in done:
                done[cell] = list(pool.map(trial, [cell] * len(seeds), seeds, chunksize=25))
            trials = done[cell]
            return {
                rule: sum(t[rule] == decision for t in trials) / len(seeds) for rule in trials[0]
            }

        if options.only in (None, "trace"):
            header = [
                "Rule",
                "No change",
                "5% slower",
                "10% slower",
                "One sample in five 60% slower",
            ]
            print_table("Trials blocked", header, blocking_rows(rates))
            print_table("By rounds per side", ["", "32", "64", "128"], passing_rows(rates))
        if options.only in (None, "settling"):
            header = ["Noise", "Stops early", "No change: blocked", "2% slower: passed"]
            header += ["5% slower: blocked", "No change: rounds"]
            print_table("Settled measurements", header, settling_rows(pool, seeds))
        if options.only in (None, "simulated"):
            header = ["Noise", "1 quantity", "12", "200", "12, repeated looks"]
            print_table("Blocked with no change", header, simulated_rows(rates))
    if options.only in (None, "speed"):
        time_large_gate()


if __name__ == "__main__":
    main()
