"""How `run` carries generated answers from its launches into the records and the verdict."""

import json
from pathlib import Path

from plans import calls, command, journal, outputs, plan, plugin, run, saved_record
from support import reproaudit, write

STEADY = 'answer(generated_answers=[{"id": "q", "text": model or "yes"}])'


def members(run_id, *keys):
    answers = saved_record(run_id)["generated_answers"]
    return [tuple(answer.get(key) for key in keys) for answer in answers]


def test_a_launch_with_only_answers_succeeds_and_is_not_repeated():
    plugin(STEADY)
    verdict = run(plan(gate={}))
    assert (verdict["decision"], sorted(calls())) == ("pass", ["base-m", "head-m"])
    assert saved_record("head")["generated_answers"] == [{"id": "q", "text": "yes"}]


def test_an_empty_list_of_answers_is_no_result():
    plugin("answer(generated_answers=[])")
    assert run(plan())["decision"] == "incomplete"
    assert "no results" in saved_record("r1")["failures"][0]["reason"]


def test_later_launches_are_labelled_repeats():
    plugin("""
        answer(generated_answers=[{"id": "q", "text": "a", "label": x} for x in (None, "cold")])
    """)
    assert run(plan({"m": {"plugin": "fake", "repeat": True}}))["decision"] == "reproduced"
    labels = [None, "cold", "launch 2", "cold, launch 2", "launch 3", "cold, launch 3"]
    assert members("r2", "label") == [(label,) for label in labels]


def test_an_answer_that_differs_only_in_a_warm_up_counts():
    plugin("""
        is_odd = side == "head" and call <= 4 and call > 2
        answer(results={"wall_ms": 5}, generated_answers=[{"id": "q", "text": str(is_odd)}])
    """)
    verdict = run(plan(gate={"head": {"env": {"SIDE": "head"}}}, warmup=2, rounds=8))
    assert members("head", "text")[:3] == [("False",), ("True",), ("False",)]
    assert (verdict["decision"], verdict["outputs"]["kind"]) == ("capability_gap", "unexplained")


def test_a_later_launch_that_loses_an_answer_fails():
    plugin("""
        ids = "ab" if call <= 2 else "a"
        answer(generated_answers=[{"id": name, "text": "yes"} for name in ids])
    """)
    assert run(plan({"m": {"plugin": "fake", "repeat": True}}))["decision"] == "incomplete"
    assert "now 1, previously 2" in saved_record("r1")["failures"][0]["reason"]


def test_only_the_answers_of_a_measurement_that_samples_are_marked_as_sampled():
    plugin(STEADY)
    warm = {"plugin": "fake", "settings": {"temperature": 0.7}}
    run(plan({"greedy": {"plugin": "fake"}, "warm": warm}))
    assert members("r1", "task", "sampled") == [("greedy", None), ("warm", True)]


def test_models_arms_and_measurements_keep_their_answers_apart():
    plugin(STEADY)
    measurements = {name: {"plugin": "fake"} for name in ("a", "b")}
    verdict = run(plan(measurements, models={"small": {"f16": "x", "q4": "y"}}))
    assert members("r1", "task", "text") == [
        ("small.a.f16", "x"),
        ("small.a.q4", "y"),
        ("small.b.f16", "x"),
        ("small.b.q4", "y"),
    ]
    assert outputs(verdict) == (4, 0, "identical")


def test_a_resumed_study_keeps_the_answers_in_its_journal():
    plugin(STEADY)
    run(plan())
    entries = journal()
    end = next(i for i, entry in enumerate(entries) if "record" in entry) + 1
    Path("again").mkdir()
    write("again/journal.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries[:end]))
    verdict = run("plan.json", "--resume", folder="again")
    assert len(calls()) == 3
    assert outputs(verdict) == (1, 0, "identical")


def test_a_commands_answers_are_judged_as_gate_judges_its_file_and_the_records():
    for side, last in (("base", "Lima"), ("head", "Quito")):
        texts = {"Capital of Norway?": "Oslo", "Capital of Peru?": last}
        rows = [
            {"id": f"q{i}", "prompt": prompt, "response": {"choices": [{"text": text}]}}
            for i, (prompt, text) in enumerate(texts.items())
        ]
        write(f"{side}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    measurement = command("cat", "{model}", output="stdout")
    verdict = run(
        plan({"m": measurement}, model="base.jsonl", gate={"head": {"model": "head.jsonl"}})
    )
    assert outputs(verdict) == (2, 1, "unexplained")
    for paths in (["base.jsonl", "head.jsonl"], ["out/base.json", "out/head.json"]):
        direct = json.loads(reproaudit("gate", *paths, "--format", "json").stdout)
        assert (direct["decision"], outputs(direct)) == (verdict["decision"], outputs(verdict))
