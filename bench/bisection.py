"""Measures how often bisect names the right commit on a busy machine, beside git bisect run.

Usage: bisection.py [--tries N] [--seed N]

Each try makes a repository of 64 commits of a C program. Six commits do not build, and one makes
the program do 10% more work. Both tools then search it while other processes load every core in
bursts. The tries with no slowdown use the same repositories without that commit's change.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

BINARY = os.environ.get("REPROAUDIT", str(Path(__file__).parents[1] / "build" / "reproaudit"))
COMMITS, BROKEN = 64, 6
BUILD = "cc -O1 -o bench bench.c"
PROGRAM = """/* commit {number} */
int main(void) {{
    unsigned long x = 1;
    for (long i = 0; i < {steps}; i++) x = x * 6364136223846793005 + (x >> 33);
    return x == 0{end}
}}
"""
STEPS = 12_000_000

# For git bisect run: bad if the median of some launches is 5% above that of the good commit.
PEER = """
import statistics, subprocess, sys, time
if subprocess.run({build!r}, shell=True, capture_output=True).returncode:
    sys.exit(125)
def seconds():
    start = time.perf_counter()
    subprocess.run("./bench", check=True)
    return time.perf_counter() - start
median = statistics.median(seconds() for _ in range(int(sys.argv[1])))
print(median)
sys.exit(len(sys.argv) > 2 and median > 1.05 * float(sys.argv[2]))
"""
PEER_LAUNCHES = (1, 15)


def git(repository: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=repository, capture_output=True, text=True).stdout.strip()


def make_repository(path: Path, rng: random.Random, slowdown: float) -> tuple[list[str], str]:
    """The commits, and the slow one. It and its parent build, so a single answer exists."""
    culprit = rng.randrange(1, COMMITS)
    others = [n for n in range(1, COMMITS - 1) if n not in (culprit - 1, culprit)]
    broken = rng.sample(others, BROKEN)
    path.mkdir()
    git(path, "init")
    hashes = []
    for number in range(COMMITS):
        steps = round(STEPS * (1 + slowdown * (number >= culprit)))
        text = PROGRAM.format(number=number, steps=steps, end="" if number in broken else ";")
        (path / "bench.c").write_text(text)
        git(path, "add", "bench.c")
        git(path, "commit", "-m", f"commit {number}")
        hashes.append(git(path, "rev-parse", "HEAD"))
    return hashes, hashes[culprit]


def load_in_bursts(seed: int) -> None:
    rng = random.Random(seed)
    while True:
        end = time.monotonic() + rng.expovariate(1 / 0.3)
        while time.monotonic() < end:
            bytes(1 << 22).count(1)
        time.sleep(rng.expovariate(1 / 0.3))


@contextlib.contextmanager
def busy_machine() -> Iterator[None]:
    with multiprocessing.Pool() as pool:
        pool.map_async(load_in_bursts, range(os.cpu_count() or 1), chunksize=1)
        yield


def reproaudit_bisect(repository: Path, hashes: list[str]) -> tuple[str | None, int]:
    """The commit that it blames, and the number of timed launches."""
    flags = ["--out", f"{repository}-out", "--cache", f"{repository}-cache", "--format", "json"]
    command = [BINARY, "bisect", f"{hashes[0]}..HEAD", "--build", BUILD, "--command", "./bench"]
    result = subprocess.run(
        [*command, "--only", "wall_time_ms", *flags], cwd=repository, capture_output=True, text=True
    )
    if result.returncode == 2:
        sys.exit(result.stderr)
    found = json.loads(result.stdout)
    return found["first_bad"], sum(2 * step["rounds"] for step in found["steps"])


def git_bisect(repository: Path, hashes: list[str], launches: int) -> tuple[str | None, int]:
    script = [sys.executable, "-c", PEER.format(build=BUILD), str(launches)]
    git(repository, "checkout", hashes[0])
    baseline = subprocess.check_output(script, cwd=repository, text=True).strip()
    git(repository, "bisect", "start", hashes[-1], hashes[0])
    log = git(repository, "bisect", "run", *script, baseline)
    blamed = git(repository, "rev-parse", "refs/bisect/bad")
    git(repository, "bisect", "reset", hashes[-1])
    steps = sum(line.replace(".", "").isdigit() for line in log.splitlines())
    return blamed if "is the first bad commit" in log else None, launches * (steps + 1)


def measure(slowdown: float, seeds: range, folder: Path) -> None:
    counts: dict[str, Counter[str]] = {}
    launches: dict[str, list[int]] = {}
    for seed in seeds:
        repository = folder / f"{slowdown}-{seed}"
        hashes, culprit = make_repository(repository, random.Random(seed), slowdown)
        with busy_machine():
            answers = {"reproaudit bisect": reproaudit_bisect(repository, hashes)} | {
                f"git bisect run, median of {n}": git_bisect(repository, hashes, n)
                for n in PEER_LAUNCHES
            }
        for tool, (blamed, count) in answers.items():
            is_right = slowdown > 0 and blamed == culprit
            answer = "right" if is_right else "wrong" if blamed else "nobody"
            counts.setdefault(tool, Counter())[answer] += 1
            launches.setdefault(tool, []).append(count)
            print(f"seed {seed}: {tool}: {answer}, {count} launches", file=sys.stderr)
    for tool, count_of in counts.items():
        cells = [count_of["right"], count_of["wrong"], count_of["nobody"]]
        median = statistics.median(launches[tool])
        print(
            f"| {slowdown:.0%} | {tool} | {' | '.join(map(str, cells))} | {median:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tries", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first try")
    options = parser.parse_args()
    print("| Slowdown | Tool | Right | Wrong | Nobody | Median launches |\n|" + "---|" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for slowdown in (0.1, 0):
            measure(slowdown, range(options.seed, options.seed + options.tries), Path(folder))


if __name__ == "__main__":
    main()
