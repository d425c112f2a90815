#!/usr/bin/env python3
"""Times reproaudit kld against PyTorch, cat and a bare read, on one window of 2047 x 154880 f32.

Needs torch, safetensors, GNU time, a C compiler and 2.6 GB of disk space. The programs take turns,
so that a busy machine slows them equally. Exits with 1 if a result misses its target.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

ROOT = Path(__file__).resolve().parents[1]
ROWS, VOCABULARY = 2047, 154880
CHUNK_ROWS = (1, 2, 4, 8, 16, 64)
READ_BLOCKS = (64 << 10, 256 << 10)
Command = list[str | Path]


def write_windows(folder: Path) -> list[Path]:
    """Logits with a long tail and one leading token, and a candidate with a KLD near 0.005."""
    paths = [folder / f"{side}.safetensors" for side in ("reference", "candidate")]
    if not all(path.exists() for path in paths):
        torch.manual_seed(1)
        logits = torch.randn(ROWS, VOCABULARY) * 3
        logits[torch.arange(ROWS), torch.randint(VOCABULARY, (ROWS,))] = 16
        save_file({"logits": logits}, paths[0])
        save_file({"logits": logits.add_(torch.randn_like(logits), alpha=0.1)}, paths[1])
        os.sync()
    return paths


def link_windows(path: Path, count: int) -> Path:
    folder = path.with_suffix("")
    folder.mkdir(exist_ok=True)
    for number in range(count):
        link = folder / f"logits_{number}.safetensors"
        if not link.exists():
            link.hardlink_to(path)
    return folder


def torch_mean(paths: list[Path], chunk: int, dtype: torch.dtype = torch.float32) -> float:
    total = 0.0
    with safe_open(paths[0], "pt") as reference, safe_open(paths[1], "pt") as candidate:
        sides = [side.get_tensor("logits") for side in (reference, candidate)]
        for start in range(0, ROWS, chunk):
            p, q = (side[start : start + chunk].to(dtype).log_softmax(-1) for side in sides)
            total += torch.nn.functional.kl_div(q, p, reduction="sum", log_target=True).item()
    return total / ROWS


def launch(command: Command) -> None:
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def peak_megabytes(command: Command) -> float:
    """Uses GNU time, because a direct child's peak memory would include this process's."""
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(result.stderr.splitlines()[-1]) * 1024 / 1e6


def median_seconds(tasks: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(values) for name, values in seconds.items()}


def time_all(kld: Command, paths: list[Path], reader: Path, rounds: int) -> dict[str, float]:
    launch(["cat", *paths])
    trials = median_seconds({str(n): partial(torch_mean, paths, n) for n in CHUNK_ROWS}, 2)
    chunk = min(trials, key=trials.__getitem__)
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads, seconds by chunk size:")
    print("  " + ", ".join(f"{rows} rows {seconds:.2f}" for rows, seconds in trials.items()))
    commands: dict[str, Command] = {"kld": [*kld, *paths], "cat": ["cat", *paths]}
    for kernel in ("avx512", "avx2", "neon"):
        command: Command = [*kld, *paths, "--kernel", kernel]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            commands[f"kld --kernel {kernel}"] = command
    threads = str(len(os.sched_getaffinity(0)))
    for block in READ_BLOCKS:
        commands[f"bare read, {block >> 10} KiB"] = [reader, threads, str(block), *paths]
    tasks: dict[str, Callable[[], object]] = {"PyTorch": partial(torch_mean, paths, int(chunk))}
    tasks |= {name: partial(launch, command) for name, command in commands.items()}
    return median_seconds(tasks, rounds)


def measure(binary: Path, folder: Path, rounds: int) -> bool:
    paths = write_windows(folder)
    reader = folder / "kld_read"
    launch(["cc", "-O2", "-pthread", ROOT / "bench" / "kld_read.c", "-o", reader])
    kld: Command = [binary, "kld", "--format", "json"]
    seconds = time_all(kld, paths, reader, rounds)
    for name, value in seconds.items():
        print(f"{name:24} {value:7.3f} s")

    kld_mean = json.loads(subprocess.check_output([*kld, *paths]))["results"]["kld"]["mean"]
    exact = torch_mean(paths, 4, torch.float64)
    print(
        f"PyTorch's f32 mean is off by {abs(torch_mean(paths, 4) / exact - 1):.2g} of {exact:.6g}"
    )
    one = peak_megabytes([*kld, *paths])
    ten = peak_megabytes([*kld, *(link_windows(path, 10) for path in paths)])
    bare = min(value for name, value in seconds.items() if name.startswith("bare"))
    results = [
        ("relative error of the mean", abs(kld_mean / exact - 1), 1e-5),
        ("time over PyTorch's", seconds["kld"] / seconds["PyTorch"], 1 / 3),
        ("time over cat's", seconds["kld"] / seconds["cat"], 1.5),
        ("time over a bare read's", seconds["kld"] / bare, 1.5),
        ("MB at one window", one, 64),
        ("MB at ten windows", ten, min(64, one + 1)),
    ]
    for name, value, limit in results:
        print(f"{name:28} {value:9.3g}  at most {limit:<7.3g} {'' if value <= limit else 'MISSED'}")
    return all(value <= limit for _, value, limit in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "reproaudit")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--folder", type=Path, help="keep the windows here for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if measure(arguments.binary, folder, arguments.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
