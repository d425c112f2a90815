"""reproaudit run --executor slurm, on a real Slurm."""

import signal
from pathlib import Path

import pytest

from cluster import cluster, slurm
from plans import background_run, command, journal, plan, run, saved_record, until
from support import write

SLURM = ["--executor", "slurm"]
# Appends its job id to the file "jobs", and waits while the file "hold" exists.
WAITING_COMMAND = "echo $SLURM_JOB_ID >> jobs; while [ -f hold ]; do sleep 0.05; done"


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    with cluster():
        yield


def held_plan(**keys):
    write("hold", "")
    return plan({"m": command("sh", "-c", WAITING_COMMAND)}, **keys)


def test_both_runs_of_a_round_share_a_job_with_the_requested_resources():
    show = 'echo "{\\"wall_ms\\": $SLURM_JOB_ID}"; test $SLURM_JOB_PARTITION = evaluation'
    wanted = {"partition": "evaluation", "time": "5m", "rounds_per_job": 2}
    path = plan({"m": command("sh", "-c", show, output="stdout")}, rounds=6, slurm=wanted)
    run(path, *SLURM, folder="out 100%a")
    jobs = [
        [r["results"]["wall_ms"] for r in saved_record(s, "out 100%a")["rounds"]]
        for s in ("r1", "r2")
    ]
    assert jobs[0] == jobs[1]
    assert len(set(jobs[0])) == 3
    assert "TimeLimit=00:05:00" in slurm("scontrol", "show", "job", str(jobs[0][0]))


def test_a_resume_collects_the_jobs_that_are_still_running():
    with background_run(held_plan(), *SLURM) as runner:
        until(Path("jobs").exists)
        runner.kill()
    with background_run("plan.json", *SLURM, "--resume") as runner:
        assert "1 running" in runner.stderr.readline()
        Path("hold").unlink()
        runner.communicate()
    assert (len(saved_record("r1")["rounds"]), len(set(Path("jobs").read_text().split()))) == (2, 1)
    assert sum("submitted" in entry for entry in journal()) == 1


def test_ctrl_c_cancels_the_jobs():
    with background_run(held_plan(), *SLURM) as runner:
        until(Path("jobs").exists)
        runner.send_signal(signal.SIGINT)
        assert "cancelled" in runner.communicate()[1]
    until(lambda: not slurm("squeue", "--noheader"))
    Path("hold").unlink()
    assert "recorded_failure" not in run("plan.json", *SLURM, "--resume").codes
