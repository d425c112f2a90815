"""reproaudit run on a real NVIDIA GPU, checked against nvidia-smi and PyTorch."""

import shutil
import subprocess
import sys

import pytest

from plans import command, plan, run, saved_record
from support import write

torch = pytest.importorskip("torch")
if not torch.cuda.is_available() or not shutil.which("nvidia-smi"):
    pytest.skip("there is no NVIDIA GPU, or PyTorch is built without CUDA", allow_module_level=True)

HELD_MIB = 4096
WORK = f"""
import json, subprocess, sys, time, torch
held = torch.empty({HELD_MIB} << 20, dtype=torch.uint8, device="cuda")
x = torch.randn(8192, 8192, dtype=torch.bfloat16, device="cuda")
def multiply(times):
    for _ in range(times):
        x @ x
    torch.cuda.synchronize()
multiply(100)
start = time.perf_counter()
multiply(int(sys.argv[1]))
print(json.dumps({{"matmul_ms": 1000 * (time.perf_counter() - start)}}))
print(subprocess.getoutput("nvidia-smi -i 0 --query-gpu=memory.used --format=csv,noheader,nounits"),
      file=open("used", "w"))
"""


def nvidia_smi(fields):
    words = ["nvidia-smi", "-i", "0", f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
    return subprocess.check_output(words, text=True).strip().split(", ")


def matmul_command(times):
    return command(sys.executable, str(write("work.py", WORK)), times, output="stdout")


def test_a_gate_on_the_gpu_catches_a_slowdown_and_records_the_gpu():
    (idle_mib,) = nvidia_smi("memory.used")
    slower = {"settings": {"m": matmul_command(1100)["settings"]}}
    env = {"CUDA_VISIBLE_DEVICES": nvidia_smi("uuid")[0]}
    verdict = run(plan({"m": matmul_command(1000)}, gate={"head": slower}, rounds=9, env=env))
    machine, conditions = saved_record("head")["machine"], saved_record("head")["conditions"]
    print(verdict["reason"], verdict["findings"], machine, conditions, sep="\n")
    assert verdict["decision"] == "regression"

    name, memory, driver, top_clock = nvidia_smi("name,memory.total,driver_version,clocks.max.sm")
    assert (machine["gpu"], machine["driver"]) == (name, driver)
    assert machine["vram_gb"] == round(int(memory) / 1024)
    assert f"CUDA Version: {machine['cuda']}" in subprocess.getoutput("nvidia-smi")
    with open("used") as used:
        assert conditions["m.peak_vram_mib"] == pytest.approx(
            int(used.read()) - int(idle_mib), rel=0.02
        )
    assert conditions["m.peak_vram_mib"] > HELD_MIB
    assert (conditions["m.launches"], conditions["m.shared_launches"]) == (9, 0)
    assert (
        0 < conditions["m.lowest_clock_mhz"] <= conditions["m.highest_clock_mhz"] <= int(top_clock)
    )
    assert 20 < conditions["m.hottest_c"] < 100


def test_another_process_on_the_gpu_is_noticed():
    tensor = torch.ones(1 << 28, device="cuda")
    verdict = run(plan({"m": matmul_command(500)}, rounds=1))
    print(verdict["reason"], verdict["findings"], saved_record("r1")["conditions"], sep="\n")
    assert tensor[0] == 1
    assert "gpu_shared" in verdict.codes
