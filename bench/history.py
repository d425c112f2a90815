"""Times history and gate --history on a large store, and Apache Otava on the same series.

Usage: history.py [--runs N] [--quantities N] [--no-peer]

The peer is the otava command of the apache-otava package.
"""

import argparse
import datetime
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BINARY = os.environ.get("REPROAUDIT", str(Path(__file__).parents[1] / "build" / "reproaudit"))
HEADER = "run,date,name,value,unit,better\n"


def draw(runs: int, quantities: int) -> NDArray[np.float64]:
    """A column for each series: 2% noise, 2% of outliers, and a 10% step in 200 runs."""
    rng = np.random.default_rng(1)
    shape = (runs, quantities)
    steps = (rng.random(shape) < 0.005) * rng.choice([-0.1, 0.1], shape)
    outliers = (rng.random(shape) < 0.02) * 0.2
    logs = np.cumsum(steps, axis=0) + outliers + rng.normal(scale=0.02, size=shape)
    return np.array(100 * np.exp(logs), dtype=np.float64)


def day_of(run: int) -> datetime.date:
    return datetime.date(2020, 1, 1) + datetime.timedelta(run)


def write_table(path: Path, values: NDArray[np.float64], first_run: int) -> Path:
    with path.open("w") as file:
        file.write(HEADER)
        for run, row in enumerate(values.tolist(), first_run):
            day = day_of(run)
            file.writelines(
                f"r{run},{day},kernel/case {index},{value:.6g},ms,lower\n"
                for index, value in enumerate(row)
            )
    return path


def timed(title: str, *arguments: str | Path, output: Path = Path(os.devnull)) -> float:
    start = time.perf_counter()
    with output.open("w") as file:
        child = subprocess.Popen([BINARY, *arguments], stdout=file)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    code = os.waitstatus_to_exitcode(status)
    print(f"{title}: {seconds:.2f} s, {usage.ru_maxrss / 1000:.0f} MB, exit {code}", flush=True)
    return seconds


def time_otava(values: NDArray[np.float64], folder: Path) -> float:
    """Its command, with its defaults, on one wide table."""
    names = [f"q{index}" for index in range(values.shape[1])]
    lines = [
        ",".join([f"{day_of(run)} 00:00:00 +0000", *(f"{value:.6g}" for value in row)])
        for run, row in enumerate(values.tolist())
    ]
    (folder / "wide.csv").write_text("\n".join([",".join(["time", *names]), *lines]))
    test = {"type": "csv", "file": str(folder / "wide.csv"), "metrics": names, "attributes": []}
    (folder / "otava.yaml").write_text(json.dumps({"tests": {"all": test}}))
    command = ["otava", "analyze", "all", "--config-file", "otava.yaml", "--output", "json"]
    start = time.perf_counter()
    output = subprocess.check_output([*command, "--since", str(day_of(-1))], cwd=folder)
    seconds = time.perf_counter() - start
    steps = sum(len(point["changes"]) for point in json.loads(output)["all"])
    print(f"Otava: {seconds:.1f} s, {steps} steps")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--quantities", type=int, default=1000)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    values = draw(options.runs + 1, options.quantities)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store, report = folder / "store", folder / "history.json"
        timed("add", "history", "add", store, write_table(folder / "runs.csv", values[:-1], 0))
        head = write_table(folder / "head.csv", values[-1:], options.runs)
        timed("gate", "gate", "--history", store, head)
        timed("dashboard", "history", store, "-o", folder / "history.html")
        seconds = timed("history", "history", store, "--format", "json", output=report)
        steps = sum(len(each["steps"]) for each in json.loads(report.read_text())["quantities"])
        print(f"{steps} steps")
        if not options.no_peer:
            print(f"history takes {seconds / time_otava(values[:-1], folder):.3f} of Otava's time")


if __name__ == "__main__":
    main()
