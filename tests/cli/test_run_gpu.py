"""What `run` records about GPUs. A fake NVML produces states that a real GPU rarely shows."""

import os
import subprocess
from pathlib import Path

import pytest

from plans import background_run, command, plan, plugin, run, saved_record, until, with_env
from support import FIXTURES, write

# Keeps the GPU busy for two samples, and returns results too noisy for any decision.
BUSY_PLUGIN = """
    idle = open("gpu").read()
    def set_state(state):
        open("gpu~", "w").write(state), os.rename("gpu~", "gpu")
    set_state(settings["states"][call % len(settings["states"])])
    time.sleep(0.5)
    set_state(idle)
    answer(results={"wall_ms": 100 * 2 ** (call % 6)})
"""


@pytest.fixture(scope="module")
def gpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvml")
    library = folder / "libnvidia-ml.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, FIXTURES / "nvml.c"], check=True)
    series = str(os.getpid())
    yield lambda names, **more: with_env(
        LD_LIBRARY_PATH=str(folder), GPUS=names, GPU_SERIES=series, **more
    )
    for lock in Path("/tmp").glob(f"reproaudit-GPU-*-fake-{series}.lock"):
        lock.unlink()


def run_under_load(gpus, *states, idle="500 0 300 1 0"):
    write("gpu", idle)
    plugin(BUSY_PLUGIN)
    return run(plan({"m": {"plugin": "fake", "settings": {"states": states}}}), **gpus("A"))


@pytest.mark.parametrize(
    ("names", "variables", "expected", "memory"),
    [
        ("A", {}, "Card A", 12),
        ("AAB", {}, "2 x Card A, Card B", 36),
        ("AAA", {"CUDA_VISIBLE_DEVICES": "2, 0"}, "2 x Card A", 24),
        ("AAA", {"CUDA_VISIBLE_DEVICES": "1,-1,2"}, "Card A", 12),
        ("AB", {"CUDA_VISIBLE_DEVICES": "GPU-1-"}, "Card B", 12),
        ("AB", {"CUDA_VISIBLE_DEVICES": "1", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, "Card B", 12),
        ("AB", {"CUDA_VISIBLE_DEVICES": "1"}, "Card A, Card B", 24),
        ("A", {"CUDA_VISIBLE_DEVICES": ""}, None, None),
        ("", {}, None, None),
    ],
)
def test_the_record_names_the_gpus_that_a_launch_can_see(gpus, names, variables, expected, memory):
    run(plan({"m": command("true")}, rounds=1), **gpus(names, **variables))
    record = saved_record("r1")
    assert (record["machine"].get("gpu"), record["machine"].get("vram_gb")) == (expected, memory)
    assert record["machine"].get("cuda") == (expected and "12.8")
    assert record["machine"].get("driver") == (expected and "580.1")
    assert "conditions" not in record


def test_sides_on_different_gpu_models_are_incomparable(gpus):
    sides = {
        s: {"env": {"CUDA_VISIBLE_DEVICES": f"GPU-{i}"}} for i, s in enumerate(["base", "head"])
    }
    verdict = run(plan({"m": command("true")}, gate=sides), **gpus("AB"))
    assert (verdict["decision"], "different_hardware" in verdict.codes) == ("incomparable", True)


def test_a_steady_gpu_is_recorded_without_a_finding(gpus):
    verdict = run_under_load(gpus, "2548 99 1980 0 1")
    assert saved_record("r1")["conditions"] == {
        "m.launches": 2,
        "m.shared_launches": 0,
        "m.throttled_launches": 0,
        "m.peak_vram_mib": 2048,
        "m.hottest_c": 70,
        "m.lowest_clock_mhz": 1980,
        "m.highest_clock_mhz": 1980,
    }
    assert not [code for code in verdict.codes if "gpu" in code or "context" in code]


@pytest.mark.parametrize(
    ("states", "idle", "cause"),
    [
        (["900 99 1980 0 2"], "500 0 300 1 1", "another process was on the GPU in 4 of 4 launches"),
        (["900 99 1980 0x24 1", "900 99 1980 0 1"], "0", "throttled (power cap, heat) in 2 of 4"),
        (["900 99 1980 0 1", "900 99 1400 0 1"], "0", "ranged from 1400 to 1980 MHz"),
    ],
)
def test_a_capability_gap_names_the_gpu_as_a_likely_cause(gpus, states, idle, cause):
    verdict = run_under_load(gpus, *states, idle=idle)
    assert verdict["decision"] == "capability_gap"
    assert cause in verdict["reason"].split("A likely cause of the noise: ")[1]


def test_two_runners_never_launch_on_one_gpu(gpus):
    hold = "touch up; while [ ! -f done ]; do sleep 0.01; done"
    plan({"m": command("touch", "second")}, rounds=1)
    with background_run(
        "--base", hold, "--head", hold, "--rounds=1", **gpus("AA", CUDA_VISIBLE_DEVICES="0")
    ):
        until(Path("up").exists)
        run("plan.json", folder="other_gpu", **gpus("AA", CUDA_VISIBLE_DEVICES="1"))
        Path("second").unlink()
        with background_run("plan.json", folder="same_gpu", **gpus("AA")) as waiting:
            assert any("waiting for the Card A" in line for line in waiting.stderr)
            assert not Path("second").exists()
            write("done", "")
            waiting.communicate()
    assert Path("second").exists()
