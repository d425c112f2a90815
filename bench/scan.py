#!/usr/bin/env python3
"""Times reproaudit scan against cat, and against the same checks with gguf and numpy.

Needs the gguf package, GNU time, and 2.3 GB in the temporary folder. The files are in the page
cache, and have no vocabulary, because gguf reads it slowly.
Exits with 1 if a result misses its target.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
TYPES = ("F16", "F32", "Q8_0", "Q4_K")
WIDTH = 4096
FILE_BYTES = 2**31
INJECTED_FAULTS = {"blk.1.ffn_up.weight": ["zeroed"], "blk.2.ffn_norm.weight": ["high_half"]}
MAX_TIME_OVER_CAT, MIN_SPEEDUP, MAX_MEGABYTES = 1.2, 5, 64

Command = list[str | Path]


def matrix(kind: Any, random: np.random.Generator) -> NDArray[Any]:
    if kind.name != "Q4_K":
        return np.asarray(gguf.quantize(random.normal(0, 0.02, (WIDTH, WIDTH)).astype("f4"), kind))
    # gguf cannot quantise to Q4_K. Random blocks will do, because only their scales are read.
    blocks = random.integers(0, 256, (WIDTH * WIDTH // 256, 144), np.uint8)
    blocks[:, :4] = random.uniform(1e-4, 2e-4, (len(blocks), 2)).astype("<f2").view(np.uint8)
    return blocks.reshape(WIDTH, -1)


def write_model(path: Path, type_name: str) -> None:
    random = np.random.default_rng(0)
    kind = gguf.GGMLQuantizationType[type_name]
    healthy = matrix(kind, random)
    with_zeroed_rows = healthy.copy()
    with_zeroed_rows[100:110] = 0
    writer = gguf.GGUFWriter(path, "llama")
    for layer in range(FILE_BYTES // healthy.nbytes + 1):
        bits = random.normal(1, 0.1, WIDTH).astype("<f4").view("<u4") & np.uint32(0xFFFF0000)
        if layer == 2:
            bits = bits.view("<f4").astype("<f2").view("<u2").astype("<u4") << 16
        writer.add_tensor(f"blk.{layer}.ffn_norm.weight", bits.view("<f4"))
        weights = with_zeroed_rows if layer == 1 else healthy
        writer.add_tensor(f"blk.{layer}.ffn_up.weight", weights, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    subprocess.run(["sync", path], check=True)


def json_output(command: Command) -> Any:
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def check_findings(scan: Command, peer: Command) -> None:
    from_scan = {
        t["name"]: [f["code"] for f in t["findings"]] for t in json_output(scan)["tensors"]
    }
    from_peer = {name: result["findings"] for name, result in json_output(peer).items()}
    for found in (from_scan, from_peer):
        if {name: codes for name, codes in found.items() if codes} != INJECTED_FAULTS:
            sys.exit(f"the findings do not match the injected faults: {found}")


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def megabytes(command: Command) -> float:
    """Uses GNU time, because a direct child's peak memory would include this process's."""
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=False)
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def measure(binary: Path, path: Path, launches: int) -> bool:
    scan: Command = [binary, "scan", path, "--format", "json"]
    peer: Command = [sys.executable, ROOT / "bench" / "scan_peer.py", path]
    check_findings(scan, peer)
    commands: list[Command] = [["cat", path], scan, [*scan, "--threads", "1"], peer]
    rounds = [[seconds(command) for command in commands] for _ in range(launches)]
    # The fastest launch of each is the one that other work disturbed least.
    cat_s, scan_s, one_thread_s, numpy_s = (min(times) for times in zip(*rounds, strict=True))
    memory = megabytes(scan)
    print(
        f"| {path.stem} | {path.stat().st_size / 1e9:.2f} GB | {cat_s:.3f} s | {scan_s:.3f} s "
        f"| {scan_s / cat_s:.2f} | {one_thread_s / cat_s:.2f} | {numpy_s:.2f} s "
        f"| {numpy_s / scan_s:.1f} | {memory:.1f} MB |",
        flush=True,
    )
    return (
        scan_s <= MAX_TIME_OVER_CAT * cat_s
        and numpy_s >= MIN_SPEEDUP * scan_s
        and memory < MAX_MEGABYTES
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "reproaudit")
    parser.add_argument("--launches", type=int, default=7)
    parser.add_argument("--types", nargs="+", choices=TYPES, default=TYPES)
    arguments = parser.parse_args()
    print(
        "| Matrices | Size | cat | scan | scan / cat | One thread / cat | numpy | numpy / scan "
        "| Memory |"
    )
    print("|---|" + "--:|" * 8)
    missed = []
    for type_name in arguments.types:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{type_name}.gguf"
            write_model(path, type_name)
            if not measure(arguments.binary, path, arguments.launches):
                missed.append(type_name)
    if missed:
        sys.exit(f"missed a target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
