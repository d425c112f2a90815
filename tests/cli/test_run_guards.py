"""What `run` must notice around its launches, and judging two studies of one plan together."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from plans import calls, command, plan, plugin, run, run_error, saved_record
from support import audit, gate, reproaudit, write

SIDES = {side: {"env": {"SIDE": side}} for side in ("base", "head")}
CRASH = "os._exit(139)"
ASK = "answer(error='busy', retry=True)"


@pytest.mark.parametrize(
    ("action", "base", "head", "decision"),
    [
        (CRASH, [], [2], "incomplete"),
        (CRASH, [1], [1], "incomplete"),
        ("sys.exit(print('Segmentation fault'))", [2], [], "incomplete"),
        (ASK, [], [1, 3], "incomplete"),
        (ASK, [2, 4], [1, 3], "pass"),
        (ASK, [], [2], "pass"),
        (ASK, [1, 2, 4, 5, 7], [], "incomplete"),
        (ASK, [1, 3], [], "pass"),
    ],
)
def test_a_retry_hides_no_crash_and_no_fault_of_one_side(action, base, head, decision):
    plugin(f"""
        count = open("calls.txt").read().count(side)
        if count in {{"base": {base}, "head": {head}}}[side]:
            {action}
        answer(results={{"ppl": 5}})
    """)
    verdict = run(plan({"m": {"plugin": "fake", "repeat": True}}, gate=SIDES, rounds=2))
    assert (verdict["decision"], "retried" in verdict.codes) == (decision, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cp m/w saved; echo other > m/w; cp saved m/w", "was modified or replaced"),
        ("mv m/w saved; echo other > m/w; mv saved m/w", "was modified or replaced"),
        ("ln -sfn other model; ln -sfn m model", "was modified or replaced"),
        ("if [ -e saved ]; then mv saved m/w; else mv m/w saved; echo > m/w; fi", "changed"),
        ("cp -p m/w saved; echo WEIGHT > m/w; cp -p saved m/w; chmod 644 m/w", "was modified"),
        ("ln m/w saved; rm m/w; echo other > m/w; rm m/w; ln saved m/w; rm saved", "was modified"),
        ("cat m/w; touch m/scratch; rm m/scratch", None),
        ("ln m/w staged; cat staged; rm staged", None),
        ("chmod 444 m/w", None),
        ("touch m/w", None),
    ],
)
def test_an_input_that_changes_and_changes_back_is_a_failure(line, words):
    Path("m").mkdir()
    write("m/w", "weights")
    Path("model").symlink_to("m")
    run(plan({"m": command("sh", "-c", line)}, model="model"))
    assert Path("m/w").read_text() == "weights"
    reasons = [failure["reason"] for failure in saved_record("r1").get("failures", [])]
    assert [reason.startswith(f"model {words}") for reason in reasons] == [True] * bool(words)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("mv m saved; mkdir m; rmdir m; mv saved m", "partial"),
        ("ln -sfn other current; ln -sfn m current", "partial"),
        ("date > m/w.cache; mkdir other; rmdir other", "complete"),
    ],
)
def test_a_swapped_folder_on_the_path_of_an_input_is_a_failure(line, status):
    Path("m").mkdir()
    write("m/w", "weights")
    Path("current").symlink_to("m")
    model = "current/w" if "current" in line else "m/w"
    run(plan({"m": command("sh", "-c", line)}, model=model))
    assert saved_record("r1")["status"] == status


def test_an_input_that_is_touched_while_it_is_not_in_use_is_no_failure():
    write("corpus.txt", "text")
    measurements = {
        "reader": command("echo", '{"ppl": 5}', output="stdout", data=["corpus.txt"]),
        "other": command("touch", "corpus.txt"),
    }
    run(plan(measurements))
    assert saved_record("r1")["status"] == "complete"


NAMES = ["base.json", "policy.json", "verdict.json", "analysis.md"]
THEIRS = '{"id": "base", "results": {"ppl": 7.5}}'


@pytest.mark.parametrize("name", [*NAMES, "journal.jsonl"])
def test_another_file_in_the_folder_of_a_failed_start_is_refused_and_kept(name):
    plugin("answer(results={'ppl': 5})")
    Path("out/launches").mkdir(parents=True)
    write("out/journal.jsonl", "")
    write(f"out/{name}", THEIRS)
    assert re.search("did not write|not empty", run_error(plan(gate=SIDES), "--resume"))
    assert (Path("out", name).read_text(), calls()) == (THEIRS, [])


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_appears_during_the_study_is_neither_judged_nor_overwritten(name):
    plugin(f"""
        open("out/{name}", "w").write('{THEIRS}')
        answer(results={{"ppl": 10 if side == "base" else 15}})
    """)
    for flags in ([], ["--resume"]):
        assert f"{name}: this study did not write" in run_error(plan(gate=SIDES), *flags)
    Path("out", name).rename("theirs.json")
    assert run("plan.json", "--resume").row("ppl")["values"] == [10, 15]
    assert Path("theirs.json").read_text() == THEIRS


def test_an_edited_record_is_not_judged_on_resuming_and_other_names_are_left_alone():
    plugin("answer(results={'ppl': 10 if side == 'base' else 15})")
    run(plan(gate=SIDES))
    write("out/head.json", saved_record("head") | {"results": {"ppl": 10}})
    write("out/notes.txt", "mine")
    assert run("plan.json", "--resume")["decision"] == "regression"


def study(folder, tolerance="5%", frozen_at=None, **keys):
    """Runs one launch. With `frozen_at`, the policy is a file that was frozen at that time."""
    path = plan({"m": command("echo", '{"ppl": 10}', output="stdout")}, audit={"runs": 1}, **keys)
    flags = ["--tolerance", tolerance]
    if frozen_at:
        terms = {"schema": "reproaudit.policy/1", "default": {"tolerance": tolerance}}
        flags = ["--policy", write("frozen.json", sealed(terms | {"frozen_at": frozen_at}))]
    assert reproaudit("run", path, "--out", folder, *flags).returncode == 0
    return f"{folder}/r1.json"


def sealed(policy):
    text = json.dumps(policy, sort_keys=True, separators=(",", ":"))
    return policy | {"sha256": hashlib.sha256(text.encode()).hexdigest()}


@pytest.mark.parametrize("folder", ["a", "b"])
def test_policies_with_the_same_terms_are_one_policy(folder):
    runs = study("a", frozen_at="2020-01-01T00:00:00Z"), study("b")
    verdict = audit(*runs, "--policy", f"{folder}/policy.json")
    assert (verdict["decision"], verdict["policy"]["state"]) == ("reproduced", "frozen_before")


def test_that_holds_for_records_that_do_not_say_when_their_policy_was_frozen():
    runs = study("a", frozen_at="2020-01-01T00:00:00Z"), study("b")
    record = saved_record("r1", "a") | {"started_at": "2020-01-01T00:02:00Z"}
    del record["schedule"]["policy_frozen_at"]
    write(runs[0], record)
    assert audit(*runs, "--policy", "b/policy.json")["decision"] == "reproduced"


def test_policies_with_other_terms_are_refused_with_advice_that_works():
    runs = study("a", "5%"), study("b", "50%")
    verdict = gate(*runs, "--policy", "b/policy.json")
    assert verdict["decision"] == "incomparable"
    assert "have different terms" in verdict["next_step"]
    assert "without --policy" in verdict["next_step"]
    assert gate(*runs)["decision"] == "pass"


def test_advice_to_allow_failed_requests_works_for_sealed_runs():
    output = '{"ppl": 5, "total_requests": 100, "request_errors": 1}'
    verdict = run(plan({"m": command("echo", output, output="stdout")}))
    assert "--max-failed" in verdict["next_step"]
    assert "leave out --policy" in verdict["next_step"]
    assert audit("out/r1.json", "out/r2.json", "--max-failed=1%")["decision"] == "reproduced"


def test_advice_to_change_a_sealed_policy_works():
    runs = [study(name, context={"workload": {"set": name}}) for name in "ab"]
    assert "leave out --policy" in audit(*runs, "--policy", "a/policy.json")["next_step"]
    assert audit(*runs, "--may-differ", "set")["decision"] == "reproduced"


def divergence_record(name, logits, reference="f16", settings="ctx 512", program="x86"):
    workload = {"reference_logits_sha256": logits, "reference_sha256": reference}
    return write(
        name,
        {
            "schema": "reproaudit.run/1",
            "results": {"kld": {"mean": 0.004}},
            "workload": {"kld": workload | {"corpus_sha256": "wiki"}},
            "settings": {"kld.reference_settings_sha256": settings},
            "software": {"kld.program_sha256": program},
        },
    )


@pytest.mark.parametrize(
    ("change", "audited", "gated"),
    [
        ({}, "reproduced", "pass"),
        ({"program": "arm"}, "reproduced", "incomparable"),
        ({"reference": "bf16"}, "incomparable", "incomparable"),
        ({"settings": "ctx 128"}, "incomparable", "incomparable"),
    ],
)
def test_reference_logits_may_differ_if_they_were_made_in_the_same_way(change, audited, gated):
    runs = divergence_record("a.json", "aa"), divergence_record("b.json", "bb", **change)
    assert (audit(*runs)["decision"], gate(*runs)["decision"]) == (audited, gated)
