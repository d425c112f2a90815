"""Records a noise trace for gate.py: consecutive launches of an unchanged llama-bench workload.

Usage: record_trace.py MODEL.gguf TRACE [--launches N]

It needs llama-bench and llama-quantize on PATH. The model is cut down to its first two layers, so
that a launch takes about a second.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ARMS = {"f16": "F16", "q4": "Q4_K_M"}
WORKLOAD = ["-p", "32,64", "-n", "1,2", "-r", "5", "-t", "1", "-o", "json"]


def cut_down(model: Path, layers: int, quantisation: str, folder: str) -> Path:
    target = Path(folder, f"{quantisation}.gguf")
    pruned = ",".join(str(layer) for layer in range(2, layers))
    command = ["llama-quantize", "--prune-layers", pruned, str(model), str(target), quantisation]
    subprocess.run(command, check=True, capture_output=True)
    return target


def launch(arm: str, model: Path) -> dict[str, float | list[float]]:
    command = ["llama-bench", "-m", str(model), *WORKLOAD]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        tests = json.load(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    results: dict[str, float | list[float]] = {
        f"wall_{arm}_ms": round(1000 * (time.perf_counter() - start), 2),
        f"peak_rss_{arm}_kib": usage.ru_maxrss,
    }
    for test in tests:
        name = f"pp{test['n_prompt']}" if test["n_prompt"] else f"tg{test['n_gen']}"
        results[f"{name}_tps_{arm}"] = test["samples_ts"]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--launches", type=int, default=1000)
    parser.add_argument("--layers", type=int, default=30, help="how many the model has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, options.trace.open("x") as trace:
        models = {
            arm: cut_down(options.model, options.layers, name, folder) for arm, name in ARMS.items()
        }
        start = time.monotonic()
        for number in range(options.launches):
            seconds = round(time.monotonic() - start, 2)
            results = {k: v for arm, model in models.items() for k, v in launch(arm, model).items()}
            line = {"launch": number, "t_s": seconds, "results": results}
            print(json.dumps(line, separators=(",", ":")), file=trace, flush=True)


if __name__ == "__main__":
    main()
