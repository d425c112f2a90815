"""The flags that choose input, on the command line, in policies and in bundles."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest

from plans import plan, plugin
from support import ROOT, audit, gate, imported, refusal, reproaudit, validated, write


def pair(base, head, **head_members):
    return write("base.json", {"results": base}), write(
        "head.json", {"results": head} | head_members
    )


def two_scores():
    """Runs in which arc is unchanged and math halves."""
    return pair({"arc_acc": 0.8, "math_acc": 0.6}, {"arc_acc": 0.8, "math_acc": 0.3})


def names(verdict):
    return [row["name"] for row in verdict["quantities"]]


@pytest.mark.parametrize("flags", [["--only", "arc*"], ["--ignore", "m?th_acc"]])
def test_what_is_left_out_is_listed(flags):
    verdict = gate(*two_scores(), *flags)
    assert (verdict["decision"], names(verdict)) == ("pass", ["arc_acc"])
    assert verdict["ignored"] == verdict.finding("left_out")["quantities"] == ["math_acc"]
    for form in ("md", "html", "text"):
        assert "math" in reproaudit("gate", *two_scores(), *flags, "--format", form).stdout


def test_what_is_chosen_is_still_judged():
    assert gate(*two_scores(), "--only", "math*")["decision"] == "regression"
    assert names(gate(*two_scores(), "--only", "*_acc", "--ignore", "arc*")) == ["math_acc"]
    assert gate(*two_scores(), "--ignore", "*")["decision"] == "incomparable"


def test_brackets_commas_and_equal_signs_stand_for_themselves():
    table = "threads,batch,zork\n4,1,10.5\n4,2,{}\n8,2,30.5\n"
    runs = write("a.csv", table.format(20.5)), write("b.csv", table.format(10.25))
    row = "zork[batch=2,threads=4]"
    assert names(gate(*runs, "--only", row)) == [row]
    assert gate(*runs, "--better", f"{row}=lower")["decision"] == "pass"
    assert gate(*runs, "--better", "*=lower", "--better", f"{row}=higher")["decision"] != "pass"
    assert "'*zork*' would match zork[" in refusal("gate", *runs, "--only", "zork")


@pytest.mark.parametrize("command", ["audit", "gate", "freeze", "import"])
@pytest.mark.parametrize("flag", ["--only=x*", "--ignore=x*", "--better=x*=lower"])
def test_a_glob_that_matches_nothing_is_an_error(command, flag):
    assert "No quantity matches" in refusal(command, *two_scores(), "--only=*acc", flag)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--better", "arc_acc"], "expected GLOB=higher or GLOB=lower"),
        (["--better", "=lower"], "expected GLOB=higher or GLOB=lower"),
        (["--better", "arc_acc="], "expected GLOB=higher or GLOB=lower"),
        (["--only", ""], "non-empty"),
        (["--max-failed", "5"], "write it with a percent sign"),
        (["--max-failed", "0.5"], "0.5 could mean 0.5% or 50%"),
        (["--max-failed", "101%"], "at most 100%"),
        (["--max-failed", "1%", "--max-failed", "2%"], "only once"),
        (["--label", "a"], "one label for each run"),
        (["--label", "a", "--label", "a "], "given twice"),
        (["--label", "a", "--label", " "], "one line of text"),
        (["--title", "a\nb"], "one line of text"),
    ],
)
def test_bad_values_are_refused(flags, message):
    error = refusal("gate", *two_scores(), *flags)
    assert flags[0] in error
    assert message in error


def test_shared_judges_what_all_runs_have():
    runs = pair({"a_acc": 0.8, "b_acc": 0.6}, {"a_acc": 0.8, "c_acc": 0.1})
    assert audit(*runs)["decision"] == "incomplete"
    verdict = audit(*runs, "--shared")
    assert (verdict["decision"], verdict["ignored"]) == ("reproduced", ["b_acc", "c_acc"])
    assert gate(*two_scores(), "--shared")["decision"] == "regression"


@pytest.mark.parametrize(
    ("head", "members", "decision"),
    [
        ({"c_acc": 0.8}, {}, "incomparable"),
        ({"a_acc": 0.8, "b_acc": "NaN"}, {}, "incomplete"),
        ({"a_acc": 0.8}, {"failures": [{"measurement": "b", "reason": "crashed"}]}, "incomplete"),
        ({"a_acc": 0.8, "failed_requests": 7}, {}, "incomplete"),
        ({"a_acc": 0.8, "failed_requests": 0}, {}, "pass"),
    ],
)
def test_shared_excuses_no_failure(head, members, decision):
    runs = pair({"a_acc": 0.8, "b_acc": 0.6}, head, **members)
    assert gate(*runs, "--shared")["decision"] == decision


def test_shared_keeps_hard_bounds():
    policy = write("p.json", {"rules": [{"name": "kld", "max": 0.1}]})
    for kld, decision in (0.5, "regression"), (0.05, "pass"):
        runs = pair({"acc": 0.8}, {"acc": 0.8, "kld": kld})
        assert gate(*runs, "--shared", "--policy", policy)["decision"] == decision


def test_only_does_not_hide_failed_requests():
    runs = pair({"acc": 0.8, "failed_requests": 0}, {"acc": 0.8, "failed_requests": 7})
    assert gate(*runs, "--only", "acc")["decision"] == "incomplete"
    assert gate(*runs, "--ignore", "failed_requests")["decision"] == "pass"


@pytest.mark.parametrize(
    "counts",
    [{"failed_requests": 3, "total_requests": 100}, {"completed": 97, "num_prompts": 100}],
)
def test_leaving_out_the_counts_keeps_the_share_that_failed(counts):
    runs = [write(f"{side}.json", {"acc": 0.8} | counts) for side in ("base", "head")]
    assert gate(*runs, "--only=acc")["decision"] == "incomplete"
    assert gate(*runs, "--only=acc", "--max-failed=2%")["decision"] == "incomplete"
    assert gate(*runs, "--only=acc", "--max-failed=3%")["decision"] == "pass"
    assert imported(runs[0], "--only=acc")["failures"]
    assert "failures" not in imported(runs[0], "--only=acc", "--max-failed=3%")


def test_only_can_leave_out_a_row_whose_requests_failed():
    rows = (
        {"threads": 4, "acc": 0.5, "failed_requests": 0},
        {"threads": 8, "acc": 0.5, "failed_requests": 9},
    )
    runs = [write(f"{side}.json", list(rows)) for side in ("base", "head")]
    assert gate(*runs, "--only=acc[threads=8]")["decision"] == "incomplete"
    assert gate(*runs, "--only=acc[threads=4]")["decision"] == "pass"


def test_a_policy_chooses_files_for_directories_and_bundles():
    for side in "base", "head":
        Path(side).mkdir()
        write(f"{side}/broken.json", "{")
        for load in 1, 2:
            write(f"{side}/load{load}.json", {"acc": load / 4})
    flags = "--exclude=broken*", "--fields=load{load}.json"
    assert reproaudit("freeze", "base", "head", *flags, "-o", "p.json").returncode == 0
    for number, given in enumerate([flags, ("--policy", "p.json")]):
        verdict = gate("base", "head", *given, "--bundle", f"b{number}")
        assert (verdict["decision"], names(verdict)) == ("pass", ["acc[load=1]", "acc[load=2]"])
        assert reproaudit("verify", f"b{number}").returncode == 0
        assert "broken" in Path(f"b{number}/analysis.md").read_text()
    records = "b1/records/base.json", "b1/records/head.json"
    assert gate(*records, "--policy", "b1/policy.json")["decision"] == "pass"


def test_a_note_is_printed_once_for_all_runs():
    for side in "base", "head":
        Path(side).mkdir()
        write(f"{side}/load1.json", {"acc": 0.5})
        write(f"{side}/other.json", {"ppl": 9.5})
    notes = reproaudit("gate", "base", "head", "--fields=load{load}.json").stderr.splitlines()
    assert [note.startswith("reproaudit: note: base: ") for note in notes] == [True]
    assert "other.json" in notes[0]


def test_may_differ_follows_the_advice():
    runs = [write(f"{n}.json", {"workload": {"corpus": n}, "results": {"ppl": 9}}) for n in "ab"]
    assert "--may-differ" in audit(*runs)["next_step"]
    assert audit(*runs, "--may-differ", "corpus")["decision"] == "reproduced"


def test_flags_add_to_a_policy_or_replace_its_choice():
    runs = pair(
        {"a_acc": 0.1, "b_acc": 0.2, "c_acc": 0.3}, {"a_acc": 0.1, "b_acc": 0.2, "c_acc": 0.3}
    )
    policy = write("p.json", {"input": {"only": ["a*", "b*"], "ignore": ["a*"]}})
    assert names(gate(*runs, "--policy", policy)) == ["b_acc"]
    assert names(gate(*runs, "--policy", policy, "--only=*", "--ignore=b*")) == ["c_acc"]
    assert 'unknown key "olny"' in refusal(
        "freeze", write("q.json", {"default": {"tolerance": "1%"}, "input": {"olny": ["a"]}})
    )


def test_freeze_writes_the_flags():
    flags = ["--ignore", "math*", "--shared", "--max-failed", "1%", "--better", "arc*=higher"]
    assert reproaudit("freeze", *two_scores(), *flags, "-o", "p.json").returncode == 0
    policy = validated(Path("p.json").read_text(), "policy")
    assert policy["input"] == {
        "ignore": ["math*"],
        "shared": True,
        "better": ["arc*=higher"],
        "max_failed": "1%",
    }
    for again in [], flags, ["--label=a", "--label=b", "--title=T"]:
        verdict = gate(*two_scores(), "--policy", "p.json", *again)
        assert (verdict["decision"], verdict["policy"]["sha256"]) == ("pass", policy["sha256"])
    policy["input"]["ignore"].append("arc*")
    assert "policy_edited" in gate(*two_scores(), "--policy", write("p.json", policy)).codes


@pytest.mark.parametrize(
    "flag",
    [
        "--include=*",
        "--exclude=x",
        "--fields={a}",
        "--only=arc*",
        "--ignore=math*",
        "--shared",
        "--better=*=lower",
        "--max-failed=1%",
        "--may-differ=seed",
    ],
)
def test_no_flag_changes_a_frozen_policy(flag):
    reproaudit("freeze", "--tolerance", "2%", "-o", "p.json")
    error = refusal("gate", *two_scores(), "--policy", "p.json", flag)
    assert f"is frozen, so {flag.split('=')[0]} cannot change it" in error


def test_a_quantity_of_the_pilots_may_be_absent_once_it_is_left_out():
    pilots = [write(f"{i}.json", {"results": {"acc": 0.5, "tps": 100 + i / 10}}) for i in range(3)]
    reproaudit("freeze", *pilots, "-o", "all.json")
    runs = pair({"acc": 0.5}, {"acc": 0.5})
    assert gate(*runs, "--policy", "all.json")["decision"] == "incomplete"
    for flag in "--only=acc", "--shared":
        reproaudit("freeze", "all.json", flag, "-o", "some.json")
        assert gate(*runs, "--policy", "some.json")["decision"] == "pass"


@pytest.mark.parametrize("policy", [None, {"default": {"tolerance": "3%"}}])
def test_a_bundle_records_the_flags(policy):
    flags = ["--ignore=math*", "--shared", "--better=arc*=higher", "--max-failed=1%"]
    flags += ["--label=it's old", "--label=../néw", "--title=A | B"]
    flags += ["--policy", write("p.json", policy)] if policy else []
    assert reproaudit("gate", *two_scores(), *flags, "--bundle", "b").returncode == 0
    manifest = validated(Path("b/bundle.json").read_text(), "bundle")
    assert manifest["records"] == ["records/base.json", "records/head.json"]
    assert manifest["labels"] == ["it's old", "../néw"]
    assert reproaudit("verify", "b").returncode == 0
    command = re.search("`reproaudit (gate .*?)`", Path("b/analysis.md").read_text())[1]
    again = reproaudit(*shlex.split(command), "--format=json", cwd="b")
    assert json.loads(again.stdout) == json.loads(Path("b/verdict.json").read_text())


def test_a_bundle_hides_private_text_in_flags():
    reproaudit("gate", *two_scores(), "--title=/home/alice/runs", "--bundle", "b")
    assert not any("alice" in path.read_text() for path in Path("b").glob("*.*"))
    assert reproaudit("verify", "b").returncode == 0


def test_import_saves_the_choices():
    table = write("t.csv", "threads,zork,tg_tps\n4,1.5,50.5\n8,2.5,80.5\n")
    record = imported(table, "--only=*=4]", "--ignore=tg*", "--better=zork*=lower", "--label=v1")
    assert (record["id"], record["results"]) == ("v1", {"zork[threads=4]": 1.5})
    assert record["quantities"]["zork[threads=4]"]["better"] == "lower"
    assert record["logs"]["left_out"] == "tg_tps[threads=4], tg_tps[threads=8], zork[threads=8]"
    assert imported(write("r.json", record)) == record
    assert "every quantity is left out" in refusal("import", table, "--ignore=*")
    assert reproaudit("import", table, "--title=Mine", "--format=text").stdout.startswith("Mine")


def test_run_takes_the_choices_of_its_policy():
    plugin('answer(results={"acc": 0.5, "other_acc": call / 100})')
    plan(policy={"input": {"only": ["acc"]}})
    result = reproaudit("run", "plan.json", "--out", "out", "--format=json")
    assert (result.returncode, json.loads(result.stdout)["ignored"]) == (0, ["other_acc"])


def test_the_example_policy_is_valid():
    text = re.search(r"```json\n(.*?)```", (ROOT / "docs/choosing.md").read_text(), re.S)[1]
    validated(text, "policy")
    frozen = reproaudit("freeze", write("p.json", text))
    assert json.loads(frozen.stdout)["input"] == json.loads(text)["input"]


def test_many_globs_match_as_regular_expressions_do():
    rng = random.Random(1)
    words = {"q" + "".join(rng.choices("abé", k=rng.randint(1, 6))) for _ in range(150)}
    globs = ["*", *("".join(rng.choices("qaabbé*?", k=rng.randint(2, 7))) for _ in range(400))]
    rules = [{"match": glob, "absolute": i, "optional": True} for i, glob in enumerate(globs)]
    results = dict.fromkeys(words, 1.5)
    verdict = gate(*pair(results, results), "--policy", write("p.json", {"rules": rules}))
    patterns = [re.compile(glob.replace("?", ".").replace("*", ".*")) for glob in globs]
    assert {row["name"]: row["tolerance"]["absolute"] for row in verdict["quantities"]} == {
        word: max(i for i, pattern in enumerate(patterns) if pattern.fullmatch(word))
        for word in words
    }
