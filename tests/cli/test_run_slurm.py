"""The Slurm executor with fake Slurm commands, which can fail. tests/e2e uses a real Slurm."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import pytest

from plans import (
    NOISY,
    background_run,
    calls,
    journal,
    plan,
    plugin,
    program,
    run,
    run_error,
    saved_record,
    until,
    with_env,
)
from support import refusal, reproaudit, write

SLURM = ["--executor", "slurm"]
# Runs the jobs in reverse order before it returns. If the file "held" exists, they stay pending.
SBATCH = f"""#!{sys.executable} -IS
import json, os, subprocess, sys
flags = dict(word.partition("=")[::2] for word in sys.argv[1:])
print(json.dumps(sys.argv[1:]), file=open("sbatch.txt", "a"))
if os.path.exists("held"):
    sys.exit(print("0 PENDING", file=open(flags["--job-name"], "w")))
with open(flags["--job-name"], "w") as queue:
    for index in range(int(flags["--array"][2:].split("%")[0]), -1, -1):
        log = open(flags["--output"].replace("%a", str(index)), "w")
        env = os.environ | {{"SLURM_ARRAY_TASK_ID": str(index)}}
        job = subprocess.run(flags["--wrap"], shell=True, cwd=flags["--chdir"], env=env, stderr=log)
        killed = os.environ.get("KILLED_AS", "PREEMPTED")
        state = {{0: "COMPLETED", -9: killed}}.get(job.returncode, "FAILED")
        print(index, state, file=queue)
"""
# Fails once if the file "down" exists, and lists nothing if a filter variable is set.
SQUEUE = """#!/bin/sh
[ -z "$SQUEUE_STATES" ] || exit 0
if rm down 2>/dev/null; then echo "Socket timed out" >&2; exit 1; fi
for name; do :; done
cat "$name" 2>/dev/null || true
"""


@pytest.fixture(autouse=True)
def _fake_slurm(_in_scratch_folder, monkeypatch):
    program("slurm/sbatch", SBATCH)
    program("slurm/squeue", SQUEUE)
    program("slurm/scancel", '#!/bin/sh\nrm "$2"\n')
    monkeypatch.setenv("PATH", f"{Path('slurm').absolute()}:{os.environ['PATH']}")


def submissions():
    return [json.loads(line) for line in Path("sbatch.txt").read_text().splitlines()]


def check_paired(rounds):
    times = [
        [r["results"]["wall_ms"] for r in saved_record(side)["rounds"]] for side in ("r1", "r2")
    ]
    assert [round(1000 * abs(a - b)) for a, b in zip(*times, strict=True)] == [1] * rounds
    assert len(set(times[0])) == rounds


def test_jobs_request_the_plans_resources_and_each_job_warms_up():
    plugin()
    slurm = {"partition": "gpu", "gpus": 2, "cpus": 8, "time": "1.5h", "at_once": 3}
    path = plan(rounds=7, slurm=slurm | {"rounds_per_job": 2, "args": ["--qos=a b"]})
    write("down", "")
    assert run(path, *SLURM, **with_env(SQUEUE_STATES="R"))["decision"] == "reproduced"
    first, second = submissions()
    asked = {"--partition=gpu", "--gres=gpu:2", "--cpus-per-task=8", "--time=90", "--qos=a b"}
    assert asked | {"--array=0-0%3"} <= set(first)
    assert "--array=0-2%3" in second
    assert len(calls()) == 2 * (7 + 4)
    check_paired(7)
    assert Path("out", saved_record("r1")["logs"]["m"]).exists()


def test_a_gate_submits_only_up_to_its_next_look():
    plugin()
    assert run(plan(gate={}), *SLURM)["decision"] == "pass"
    assert [e["rounds"] for e in journal() if "submitted" in e] == [2, 10]


def test_the_log_shows_the_rounds_done_and_the_launch_time_left():
    plugin()
    log = run(plan(rounds=6), *SLURM).stderr
    assert re.search(r"4 of 6 rounds done, (under|about) \d+ s of measuring left; jobs: 0 run", log)


def test_preparation_and_deterministic_launches_happen_in_a_job():
    body = """
        assert "SLURM_ARRAY_TASK_ID" in os.environ and "REPROAUDIT_PLAN" not in os.environ
        answer(prepared=7, results={"ppl": request.get("prepared")})
    """
    plugin(body, name="once", actions=["prepare", "launch"])
    plugin()
    run(plan({"once": {"plugin": "once"}, "m": {"plugin": "fake"}}, rounds=6), *SLURM)
    assert (saved_record("r2")["results"]["ppl"], calls().count("r2-once")) == (7, 1)


def test_a_pre_empted_job_keeps_its_complete_rounds_and_the_rest_are_resubmitted():
    plugin(f"if call == 6:\n    os.kill(os.getppid(), 9)\n{NOISY}")
    verdict = run(plan(rounds=4), *SLURM)
    assert (verdict["decision"], "retried" in verdict.codes) == ("reproduced", True)
    assert [e["rounds"] for e in journal() if "submitted" in e] == [4, 3]
    assert (
        saved_record("r1")["schedule"]["retries"][0]["reason"] == "the Slurm job ended as PREEMPTED"
    )
    check_paired(4)


@pytest.mark.parametrize(("state", "failures"), [("OUT_OF_MEMORY", 1), ("PREEMPTED", 0)])
def test_a_launch_that_runs_its_job_out_of_memory_fails_a_gate(state, failures):
    plugin(f"if call == 4:\n    os.kill(os.getppid(), 9)\n{NOISY}")
    run(plan(gate={}, rounds=2), *SLURM, **with_env(KILLED_AS=state))
    assert len(saved_record(calls()[3][:4]).get("failures", [])) == failures


def test_jobs_that_keep_failing_are_reported_and_may_be_resumed():
    body = "answer(results={'ppl': 5}) if os.path.exists('ok') else answer(error='no such corpus')"
    plugin(body, actions=["prepare", "launch"])
    message = run_error(plan(retries=1), *SLURM)
    assert "ended as FAILED: reproaudit: m: cannot prepare: no such corpus" in message
    assert len(submissions()) == 2
    write("ok", "")
    path = plan(retries=1, slurm={"time": "1-12:00:00"})
    assert run(path, *SLURM, "--resume")["decision"] == "reproduced"
    assert "--time=1-12:00:00" in submissions()[-1]


def test_a_failed_launch_is_recorded_even_if_its_job_is_then_killed():
    lose = "if call == 6:\n    os.kill(os.getppid(), 9)"
    plugin(f"if call == 5:\n    answer(error='crashed')\n{lose}\n{NOISY}")
    assert run(plan(), *SLURM)["decision"] == "incomplete"


def test_both_sides_of_a_deterministic_measurement_come_from_one_job():
    plugin("""
        if call == 2:
            os.kill(os.getppid(), 9)
        answer(results={"ppl": os.getppid()}, quantities={"ppl": {"expect": "deterministic"}})
    """)
    run(plan(gate={}), *SLURM)
    assert (saved_record("base")["results"], len(calls())) == (saved_record("head")["results"], 4)


def test_a_launch_that_fails_in_a_job_is_a_failure_and_is_not_submitted_again():
    plugin(f"if call == 6:\n    answer(error='out of memory')\n{NOISY}")
    verdict = run(plan(), *SLURM)
    assert (verdict["decision"], len(submissions())) == ("incomplete", 1)
    assert "failed: out of memory" in verdict.stderr


def test_a_run_that_sbatch_rejected_resumes_with_other_slurm_options():
    plugin()
    program("slurm/sbatch", "#!/bin/sh\necho invalid partition specified >&2; exit 1")
    assert "sbatch failed: invalid partition" in run_error(plan(slurm={"partition": "x"}), *SLURM)
    program("slurm/sbatch", SBATCH)
    assert run(plan(slurm={"partition": "y"}), *SLURM, "--resume")["decision"] == "reproduced"


@pytest.mark.parametrize(("number", "stays"), [(signal.SIGINT, False), (signal.SIGHUP, True)])
def test_ctrl_c_cancels_the_jobs_and_a_hang_up_does_not(number, stays):
    plugin()
    write("held", "")
    with background_run(plan(), *SLURM) as runner:
        assert "submitted" in runner.stderr.readline()
        until(lambda: list(Path().glob("reproaudit-*")))
        runner.send_signal(number)
        runner.communicate()
    assert bool(list(Path().glob("reproaudit-*"))) == stays


def test_a_dry_run_shows_the_submission():
    plugin()
    result = reproaudit("run", plan(slurm={"gpus": 1}), *SLURM, "--dry-run")
    assert result.stdout.splitlines()[-1].startswith("sbatch --nodes=1 --gres=gpu:1 ")
    assert not Path("sbatch.txt").exists()


def test_invalid_slurm_options_are_refused():
    plugin()
    assert "local or slurm" in refusal("run", plan(), "--executor", "pbs", "--dry-run")
    write("plan.json", json.loads(Path("plan.json").read_text()) | {"slurm": {"time": 30}})
    assert "slurm: time: the number needs a unit" in refusal("run", "plan.json", "--dry-run")
    assert "is an internal command" in refusal("slurm-job")
