"""One plan for KL divergence, speed and tool calling, run locally and on a real Slurm cluster."""

import json
import os
import re
from pathlib import Path

import pytest

from cluster import cluster, slurm
from plans import background_run, run, saved_record, until
from support import FIXTURES, ROOT, audit, shared, write

MODELS = Path(os.environ["MODELS"])
EXAMPLE = ROOT / "examples/serving"
CORPUS = ROOT / "tests/e2e/corpus.txt"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Runs a reduced example plan locally. Returns the plan's path, run folder and verdict."""
    folder = tmp_path_factory.mktemp("suite")
    plan = json.loads((EXAMPLE / "suite-plan.json").read_text())
    template = ["--chat-template-file", str(FIXTURES / "serving/tools.jinja")]
    smaller = {
        "kld": {"reference": str(MODELS / "smollm2-f16.gguf"), "corpus": str(CORPUS)}
        | {"ctx": 128, "chunks": 2, "args": ["-t", 1]},
        "speed": {"prompt": 32, "generate": 2, "repetitions": 2, "args": ["-t", 1, "--no-warmup"]},
        "toolcall": {"set": str(EXAMPLE / "toolset"), "max_tokens": 24}
        | {"server": {"args": ["-t", 1, "-c", 512, "-np", 1, *template]}},
    }
    for name, settings in smaller.items():
        plan["measurements"][name]["settings"] |= settings
    plan |= {"model": str(MODELS / "smollm2-q4_k_m.gguf"), "cache": "cache", "retries": 8}
    path = write(folder / "plan.json", plan | {"rounds": 3, "slurm": {"time": "20m"}})
    return path, folder / "local", run(path, folder=folder / "local")


def paths(node, prefix=""):
    inner = (paths(v, f"{prefix}{k}.") for k, v in node.items() if isinstance(v, dict))
    return {prefix + key for key in node}.union(*inner)


def test_two_runs_reproduce_their_deterministic_results(local):
    _, _, verdict = local
    assert verdict["decision"] in ("reproduced", "capability_gap")
    exact = {row["name"] for row in verdict["quantities"] if row["abs_diff"] == 0}
    assert {"kld.mean", "kld.ppl", "toolcall.score"} <= exact


def test_the_record_has_every_section_and_result_of_a_published_one(local):
    published = json.loads(shared("quantdiff-record.json").read_text())
    _, folder, _ = local
    record = saved_record("r1", folder)
    assert set(published) <= set(record)
    assert paths(published["results"]) == paths(record["results"])
    programs = [line.split()[0] for line in record["settings"]["commands"]]
    assert programs == [re.search(r"llama-\w+", c)[0] for c in published["settings"]["commands"]]
    logs = {Path(folder, log).resolve(strict=True).name for log in record["logs"].values()}
    assert {"log.txt", "server.log", "toolcall.jsonl"} <= logs


def test_slurm_gives_the_same_results_even_if_a_job_is_cancelled_midway(local):
    path, folder, _ = local
    with cluster(), background_run(path, "--executor", "slurm") as runner:

        def has_a_round():
            assert runner.poll() is None
            return any("ended_round" in p.read_text() for p in Path().glob("out/slurm/*/*.jsonl"))

        until(has_a_round, seconds=900)
        slurm("scancel", "--user=root")
        runner.communicate()
    record = saved_record("r2")
    assert (record["status"], len(record["rounds"])) == ("complete", 3)
    assert "the Slurm job ended as CANCELLED" in str(record["schedule"]["retries"])
    for part in ("kld", "toolcall"):
        assert record["results"][part] == saved_record("r1", folder)["results"][part]
    verdict = audit(folder / "r1.json", "out/r2.json")
    assert verdict["decision"] in ("reproduced", "capability_gap", "shifted")
