"""Policy files: their rules, how freeze writes them, and the seal that detects edits."""

import hashlib
import json
from pathlib import Path

import pytest

from records import audited, files, frozen, record, rounds, rule
from support import audit, refusal, reproaudit, validated, write

FIRST = {"m": {"ppl": 10.0, "tg_tps": 100.25}}
SECOND = {"m": {"ppl": 10.1, "tg_tps": 105.25}}
PAST = "2001-01-01T00:00:00Z"
FUTURE = "2999-01-01T00:00:00Z"


def read_policy(path):
    return validated(Path(path).read_text(), "policy")


@pytest.mark.parametrize(
    ("policy", "decision"),
    [
        ({}, "capability_gap"),
        ({"default": {"tolerance": "5%"}}, "reproduced"),
        ({"default": {"tolerance": 0.05}}, "reproduced"),
        (rule("*_tps", tolerance="5 %"), "reproduced"),
        (rule("*_tps", absolute=5), "reproduced"),
        (rule("*_tps", absolute=4.9), "capability_gap"),
        (rule("*_tps", ignore=True), "reproduced"),
        (rule("*_tps", advisory=True), "reproduced"),
        (rule("m.pp?", exact=True), "diverged"),
        (rule("*_tps", **{"class": "deterministic"}), "diverged"),
        (rule("*.ppl", max=10.05), "diverged"),
        (rule("*.ppl", min=10, max=10.1), "capability_gap"),
    ],
)
def test_each_criterion_affects_the_decision(policy, decision):
    validated(json.dumps(policy), "policy")
    assert audited(FIRST, SECOND, policy=policy)["decision"] == decision


def test_later_rules_override_earlier_ones():
    exact, wide = {"name": "m.ppl", "exact": True}, {"match": "*", "tolerance": "9%"}
    assert audited(FIRST, SECOND, policy={"rules": [exact, wide]})["decision"] == "reproduced"
    assert audited(FIRST, SECOND, policy={"rules": [wide, exact]})["decision"] == "diverged"


def test_an_absolute_tolerance_after_an_exact_rule_does_not_restore_the_relative_tolerance():
    rules = [{"name": "m.ppl", "exact": True}, {"name": "m.ppl", "absolute": 0.001}]
    assert audited(FIRST, SECOND, policy={"rules": rules})["decision"] == "diverged"


def test_a_name_is_not_a_glob():
    policy = {"rules": [{"name": "a*", "ignore": True}]}
    assert audited(*[{"a*": 1, "ab": 1}] * 2, policy=policy)["ignored"] == ["a*"]


@pytest.mark.parametrize(
    ("criteria", "decision", "codes"),
    [
        ({"exact": True}, "incomplete", ["rule_matches_nothing"]),
        ({"max": 5}, "incomplete", ["rule_matches_nothing"]),
        ({"tolerance": "1%"}, "incomplete", ["rule_matches_nothing"]),
        ({"better": "lower"}, "incomplete", ["rule_matches_nothing"]),
        ({"tolerance": "9%"}, "reproduced", ["rule_matches_nothing"]),
        ({"exact": True, "optional": True}, "reproduced", []),
    ],
)
def test_a_mistyped_name_cannot_silently_disable_a_rule(criteria, decision, codes):
    verdict = audited(FIRST, FIRST, policy=rule("*.pll", **criteria))
    assert (verdict["decision"], verdict.codes) == (decision, codes)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"rule": []}, 'unknown key "rule"'),
        (rule(tolerence="5%"), 'rule 1: unknown key "tolerence"'),
        ({"context": {"must_mach": []}}, 'context: unknown key "must_mach"'),
        ({"default": {"tolerance": 2}}, "could mean 2% or 200%"),
        ({"default": {"tolerance": "2,5%"}}, "such as 2.5%"),
        ({"default": {"tolerance": "-1%"}}, "such as 2.5%"),
        (rule(exact="yes"), "exact: expected true or false"),
        (rule(exact=True, tolerance="5%"), "contradict"),
        (rule(min=2, max=1), '"min" is above "max"'),
        (rule(**{"class": "steady"}), "deterministic or noisy"),
        ({"rules": [{"exact": True}]}, 'needs either "match"'),
        ({"noise": {"a": {"sigma": "5%"}}}, 'needs "df"'),
        ({"schema": "reproaudit.policy/2"}, "expected reproaudit.policy/1"),
        ([], "expected an object"),
    ],
)
def test_a_bad_policy_is_refused_with_place_and_cause(policy, cause):
    message = refusal("audit", *files(FIRST, SECOND), "--policy", write("p.json", policy))
    assert message.startswith("reproaudit: p.json: ")
    assert cause in message


def test_the_policy_sets_which_context_fields_must_match():
    a, b = (record(FIRST, machine={"gpu": gpu}, settings={"seed": gpu}) for gpu in "AB")

    def decision(**context):
        return audited(a, b, policy={"context": context})["decision"]

    assert decision() == "incomparable"
    assert decision(may_differ=["seed"]) == "reproduced"
    assert decision(may_differ=["seed"], must_match=["machine.*"]) == "incomparable"
    assert decision(may_differ=["seed"], must_match=["machine.gpus"]) == "incomparable"


def test_a_policy_can_come_on_standard_input():
    policy = json.dumps({"default": {"tolerance": "5%"}})
    assert reproaudit("audit", *files(FIRST, SECOND), "--policy", "-", stdin=policy).returncode == 0


def test_freeze_writes_exact_rules_noise_and_warnings():
    pilots = [
        {"ppl": 9.3, "wobble": 7, "tg_tps": tg, "peak_rss_kib": rss}
        for tg, rss in [(90.5, 41416), (104.5, 41420), (99.5, 41416), (110.5, 41424), (96.5, 41412)]
    ]
    path, warnings = frozen(*pilots)
    policy = read_policy(path)
    assert policy["rules"] == [{"name": "ppl", "exact": True, "from": "pilots"}]
    assert policy["noise"]["wobble"] == {"identical": 5}
    assert policy["noise"]["tg_tps"]["df"] == 4
    (warning,) = warnings.splitlines()
    assert (
        "tg_tps: this machine is too noisy for a tolerance of 2%; reruns would meet 46%" in warning
    )

    widened, _ = frozen(*pilots, flags=["--widen"])
    assert read_policy(widened)["rules"][-1] == {
        "name": "tg_tps",
        "tolerance": "46%",
        "from": "pilots",
    }


def test_freeze_keeps_hand_written_rules():
    own = rule("*.ppl", tolerance="0.5%", note="mine") | {"require": "established"}
    policy = read_policy(frozen(FIRST, FIRST, policy=own, flags=["--tolerance", "7.5%"])[0])
    assert (policy["rules"], policy["require"]) == (own["rules"], "established")
    assert policy["default"] == {"tolerance": "7.5%"}


def test_freeze_warns_of_an_exact_rule_that_the_pilots_break():
    assert (
        "m.ppl: this machine is too noisy for a tolerance of 0%"
        in frozen(FIRST, SECOND, policy=rule(exact=True))[1]
    )


def test_freeze_never_widens_so_far_that_nothing_could_fail():
    path, warnings = frozen({"tg_tps": 100.5}, {"tg_tps": 110.5}, flags=["--widen"])
    assert "rules" not in read_policy(path)
    assert "not widened" in warnings


def test_a_hard_bound_is_not_made_exact():
    policy = rule("kld", max=0.05)
    assert (
        read_policy(frozen({"kld": 0.01}, {"kld": 0.01}, policy=policy)[0])["rules"]
        == policy["rules"]
    )


def test_new_pilots_replace_the_rules_and_noise_of_earlier_pilots():
    old = read_policy(frozen({"ppl": 10, "tps": 5}, {"ppl": 10, "tps": 6})[0])
    new = read_policy(frozen({"ppl": 10}, {"ppl": 10.01}, policy=old)[0])
    assert ("rules" in new, list(new["noise"])) == (False, ["ppl"])


def test_a_quantity_that_the_pilots_measured_must_be_in_the_runs():
    policy, _ = frozen(FIRST, SECOND)
    assert audited(*[{"m": {"ppl": 10.0}}] * 2, policy=policy)["decision"] == "incomplete"


@pytest.mark.parametrize(("gpu", "source"), [("A", "pilots"), ("B", "assumed")])
def test_pilot_noise_applies_only_to_runs_on_the_same_hardware(gpu, source):
    policy, _ = frozen(*(record({"tps": tps}, machine={"gpu": "A"}) for tps in (99.9, 100.1)))
    runs = (record({"tps": tps}, machine={"gpu": gpu}) for tps in (20.1, 19.4))
    verdict = audited(*runs, policy=policy)
    assert verdict.row("tps")["noise_allowed"]["source"] == source
    assert ("pilots_elsewhere" in verdict.codes) == (gpu == "B")


def test_a_single_pilot_gives_no_noise_estimate():
    path, warnings = frozen(rounds(ppl=[9, 9, 9], tps=[90.5, 104.5, 99.5]))
    assert "noise" not in read_policy(path)
    assert read_policy(path)["rules"] == [{"name": "ppl", "exact": True, "from": "pilots"}]
    assert "One pilot cannot show" in warnings
    assert "tps: this machine is too noisy for a tolerance of 2%" in warnings


def test_pilots_must_be_separate_runs_of_one_experiment():
    paths = files(record(FIRST, settings={"ctx": 1}), record(FIRST, settings={"ctx": 2}))
    assert "settings.ctx" in refusal("freeze", *paths, "-o", "p.json")
    assert "given twice" in refusal("freeze", paths[0], paths[0], "-o", "p.json")
    assert "failed" in refusal("freeze", *files(FIRST, record(SECOND, status="failed")))
    assert not Path("p.json").exists()


def test_the_seal_is_the_sha256_of_the_canonical_content():
    policy = read_policy(frozen(FIRST, SECOND, policy={"note": "±"})[0])
    seal = policy.pop("sha256")
    canonical = json.dumps(policy, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert seal == hashlib.sha256(canonical.encode()).hexdigest()


def test_a_hand_written_policy_is_sealed_in_place_and_only_once():
    write("p.json", rule("*_tps", tolerance="9%"))
    assert reproaudit("freeze", "p.json", "-o", "p.json").returncode == 0
    policy = read_policy("p.json") | {"frozen_at": PAST}
    del policy["sha256"]
    canonical = json.dumps(policy, sort_keys=True, separators=(",", ":")).encode()
    write("p.json", policy | {"sha256": hashlib.sha256(canonical).hexdigest()})
    assert json.loads(reproaudit("freeze", "p.json").stdout)["frozen_at"] == PAST
    changed = reproaudit("freeze", "p.json", "--tolerance", "3%")
    assert json.loads(changed.stdout)["frozen_at"] != PAST


@pytest.mark.parametrize(
    ("starts", "state", "words"),
    [
        ((FUTURE, FUTURE), "frozen_before", "before the runs started"),
        ((FUTURE, PAST), "frozen_after", "after the runs started"),
        ((FUTURE, None), "frozen_undated", "do not show whether"),
    ],
)
def test_an_audit_reports_when_the_policy_was_frozen(starts, state, words):
    policy, _ = frozen(flags=["--tolerance", "9%"])
    paths = files(*(record(FIRST, started_at=start) for start in starts))
    assert audit(*paths, "--policy", policy)["policy"]["state"] == state
    assert words in reproaudit("audit", *paths, "--policy", policy).stdout


def test_an_audit_reports_a_missing_or_unfrozen_policy():
    assert audited(FIRST, FIRST)["policy"]["state"] == "none"
    assert audited(FIRST, FIRST, policy={})["policy"]["state"] == "not_frozen"


@pytest.mark.parametrize(
    "edit",
    [
        lambda policy: policy["default"].update(tolerance="50%"),
        lambda policy: policy["rules"].clear(),
        lambda policy: policy["noise"]["m.tg_tps"].update(df=99),
        lambda policy: policy.update(frozen_at=PAST),
        lambda policy: policy.pop("sha256"),
        lambda policy: policy.pop("frozen_at"),
    ],
)
def test_an_edit_after_freezing_is_caught(edit):
    policy = read_policy(frozen(FIRST, {"m": {"ppl": 10.0, "tg_tps": 101}})[0])
    edit(policy)
    verdict = audited(FIRST, FIRST, policy=policy)
    assert (verdict["decision"], verdict.codes[0]) == ("incomparable", "policy_edited")


def test_reformatting_does_not_break_the_seal():
    policy = read_policy(frozen(flags=["--tolerance", "9%"])[0])
    text = "\ufeff" + json.dumps(policy, indent=8, sort_keys=True).replace("\n", "\r\n")
    assert audited(FIRST, SECOND, policy=write("p.json", text))["decision"] == "reproduced"


def test_the_tolerance_flag_cannot_loosen_a_frozen_policy():
    policy, _ = frozen(flags=["--tolerance", "1%"])
    message = refusal("audit", *files(FIRST, SECOND), "--policy", policy, "--tolerance", "9%")
    assert "is frozen" in message


def test_runs_that_record_a_seal_need_the_policy_with_that_seal():
    path, _ = frozen(flags=["--tolerance", "9%"])
    runs = [
        record(results, policy_sha256=read_policy(path)["sha256"]) for results in (FIRST, SECOND)
    ]
    own = audited(*runs, policy=path)
    assert (own["decision"], own["policy"]["state"]) == ("reproduced", "frozen_before")
    other = audited(*runs, policy={"default": {"tolerance": "9%"}})
    assert (other["decision"], other.codes[0]) == ("incomparable", "policy_mismatch")
    none = audited(*runs)
    assert (none["decision"], none.codes[0]) == ("capability_gap", "policy_not_given")


def test_auditing_the_pilot_runs_themselves_is_a_finding():
    runs = [record(FIRST, id="a"), record(SECOND, id="b")]
    assert "pilots_reused" in audited(*runs, policy=frozen(*runs)[0]).codes
