"""For gate.py: gates at each look as reproaudit run does, with or without leaving out the
measurements that have passed."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gate_data import LOOKS, Run


def write_record(path: Path, run: Run, rounds: dict[str, int], planned: int) -> None:
    """`rounds` has the number of rounds of each quantity."""
    columns = {name: np.round(run[name][:count], 4).tolist() for name, count in rounds.items()}
    launches = [
        {"results": {name: values[i] for name, values in columns.items() if i < len(values)}}
        for i in range(max(rounds.values()))
    ]
    record = {"pairing": "p", "planned_rounds": planned, "rounds": launches}
    if len(set(rounds.values())) > 1:  # the judge needs to know only that there was a saving
        record["schedule"] = {"launches_saved": 1, "seconds_saved": 1}
    path.write_text(json.dumps(record))


def gate_until_decided(
    binary: str,
    runs: tuple[Run, Run],
    planned: int,
    measurement_of: Callable[[str], str],
    settles: bool,
) -> tuple[str, float]:
    """The decision, and the mean number of rounds for which a measurement was launched."""
    rounds = dict.fromkeys(runs[0], 0)
    active = {measurement_of(name) for name in rounds}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "base.json"), Path(folder, "head.json")]
        for look in (look for look in LOOKS if look <= planned):
            rounds |= {name: look for name in rounds if measurement_of(name) in active}
            for path, run in zip(paths, runs, strict=True):
                write_record(path, run, rounds, planned)
            result = subprocess.run([binary, "gate", *paths, "--format=json"], capture_output=True)
            verdict = json.loads(result.stdout)
            if verdict["decision"] != "capability_gap":
                break
            if settles:
                rows = verdict["quantities"]
                active = {measurement_of(row["name"]) for row in rows if row["outcome"] != "pass"}
    assert verdict["decision"] in ("pass", "regression", "capability_gap")
    return verdict["decision"], float(np.mean(list(rounds.values())))
