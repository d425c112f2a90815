"""The example plans for answers, against a real llama-server."""

import json
import os
from pathlib import Path

from plans import run, saved_record
from support import write
from toolsets import EXAMPLES

MODEL = Path(os.environ["MODELS"]) / "smollm2-f16.gguf"
PROMPTS = [
    "Explain to a child why ice floats on water.",
    "Write a poem of four lines about the first frost.",
    "Write the opening of a story about a night porter who finds a violin.",
]


def example(name):
    """An example plan, with less work than the defaults give."""
    plan = json.loads((EXAMPLES / name).read_text())
    Path("model.gguf").symlink_to(MODEL)
    write("prompts.txt", "\n".join(PROMPTS))
    settings = plan["measurements"]["answers"].setdefault("settings", {})
    settings |= {"prompts": "prompts.txt", "max_tokens": 10}
    return plan | {"env": {"LLAMA_ARG_THREADS": 1}}


def gate(*head_args, **head_settings):
    """Gates a server with more arguments against the example's base."""
    plan = example("answers-plan.json")
    base, head = (plan["gate"][side]["settings"]["answers"] for side in ("base", "head"))
    base["server"]["args"] += ["-np", 1]
    head |= {"server": {"args": base["server"]["args"] + list(head_args)}} | head_settings
    return run(write("plan.json", plan))


def test_a_rerun_is_identical_and_load_changes_at_most_near_ties():
    verdict = run(write("plan.json", example("repeatable-plan.json")))
    assert verdict["decision"] == "reproduced"
    assert verdict["outputs"]["kind"] in ("identical", "near_ties")
    (rerun,) = [
        group for group in verdict["outputs"]["groups"] if group["label"] == "concurrency 1"
    ]
    assert (rerun["compared"], rerun["changed"], rerun["kind"]) == (3, 0, "identical")
    answers = saved_record("r1")["generated_answers"]
    assert [answer["label"] for answer in answers] == ["concurrency 1"] * 3 + ["concurrency 8"] * 3
    assert all(answer["text"].strip() and answer["tokens"] for answer in answers)


def test_other_batching_changes_at_most_near_ties():
    verdict = gate("-np", 4, "-ub", 16, concurrency=4)
    assert (verdict["decision"], verdict["outputs"]["compared"]) == ("pass", 3)
    assert verdict["outputs"]["kind"] in ("identical", "near_ties")
    assert saved_record("head")["settings"]["answers.server_slot_size"] == 512


def test_a_wrong_rope_base_is_a_regression():
    verdict = gate("--rope-freq-base", 10000)  # the model's own is 100,000
    assert (verdict["decision"], verdict["outputs"]["kind"]) == ("regression", "different")
    assert verdict["outputs"]["changed"] > 0
