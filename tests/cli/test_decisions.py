"""Which decision an audit reaches for each kind of difference between runs."""

import pytest

from records import audited, files, frozen, record, rounds, rule
from support import reproaudit

GOOD = {"ppl": 9.3012, "tg_tps": 100.25}


@pytest.mark.parametrize(
    ("rerun", "decision"),
    [
        ({"ppl": 9.3012, "tg_tps": 101.5}, "reproduced"),
        ({"ppl": 9.3012, "tg_tps": 110.5}, "capability_gap"),
        ({"ppl": 9.3012}, "incomplete"),
        ({"ppl": 9.3012, "tg_tps": 40.5}, "shifted"),
        ({"ppl": 9.9, "tg_tps": 100.25}, "diverged"),
        ({"acc": 0.5}, "incomparable"),
        # When several decisions apply, the most severe one is chosen.
        ({"tg_tps": 110.5}, "incomplete"),
        ({"tg_tps": 40.5}, "shifted"),
        ({"ppl": 9.9, "tg_tps": 40.5}, "diverged"),
    ],
)
def test_each_decision(rerun, decision):
    verdict = audited(GOOD, rerun)
    assert verdict["decision"] == decision
    assert verdict["reason"].endswith(".")
    assert verdict["next_step"].endswith(".")


def test_allow_changes_only_the_exit_code_of_the_named_decision():
    gap, shift = (files(GOOD, GOOD | {"tg_tps": tps}, prefix=tps) for tps in (110, 40))
    result = reproaudit("audit", *gap, "--allow", "capability_gap")
    assert result.returncode == 0
    assert "**capability_gap**" in result.stdout
    assert reproaudit("audit", *shift, "--allow", "capability_gap").returncode == 1


@pytest.mark.parametrize(
    ("first", "second", "passes"),
    [
        (1, 1.02, True),
        (1, 0.98, True),
        (0.35, 0.357, True),
        (-50, -51, True),
        (1, 1.0200001, False),
        (1.02, 0.9995, False),
        (0, 0, True),
        (0, 1e-12, False),
        (1e308, -1e308, False),
    ],
)
def test_a_difference_equal_to_the_tolerance_passes_despite_binary_rounding(first, second, passes):
    assert audited({"x": first}, {"x": second}).row("x")["pass"] is passes


def test_the_difference_is_the_range_over_all_runs():
    quantity = audited({"ppl": 100}, {"ppl": 98.5}, {"ppl": 101.5}).row("ppl")
    assert (quantity["abs_diff"], quantity["rel_diff"], quantity["pass"]) == (3, 0.03, False)


@pytest.mark.parametrize("value", [None, float("nan"), float("inf"), "-nan", "N/A"])
def test_a_value_that_is_not_finite_never_passes(value):
    for first in (GOOD, GOOD | {"ppl": value}):
        verdict = audited(first, GOOD | {"ppl": value})
        assert (verdict["decision"], verdict.row("ppl")["pass"]) == ("incomplete", False)
        assert "not_finite" in verdict.codes


def test_one_bad_sample_in_one_round_is_not_averaged_away():
    good = rounds(tg_tps=[[10, 10.1], [10, 10.1]])
    assert audited(good, rounds(tg_tps=[[10, 10.1], [10, None]]))["decision"] == "incomplete"


def test_a_quantity_that_only_a_later_run_has_makes_the_audit_incomplete():
    verdict = audited(GOOD, GOOD | {"acc": 0.5})
    assert verdict["decision"] == "incomplete"
    assert verdict.finding("missing_quantity")["message"] == "run1 lacks acc."


def test_two_runs_can_diverge_while_a_third_lacks_the_quantity():
    assert audited(GOOD, {"tg_tps": 100}, GOOD | {"ppl": 12})["decision"] == "diverged"


@pytest.mark.parametrize(
    "failure",
    [
        {"failures": [{"measurement": "kld", "reason": "out of memory", "log": "kld.log"}]},
        {"failures": 2},
        {"status": "failed"},
        {"status": "running"},
    ],
)
def test_a_recorded_failure_never_passes(failure):
    verdict = audited(GOOD, record(GOOD, **failure))
    assert verdict["decision"] == "incomplete"
    assert verdict.codes[0] == "recorded_failure"


def test_a_run_in_which_everything_failed_is_incomplete():
    empty = record({}, failures=[{"reason": "no GPU"}])
    assert audited(GOOD, empty)["decision"] == "incomplete"
    assert audited(empty, empty)["decision"] == "incomplete"


def test_failed_requests_never_pass_even_when_both_runs_have_them():
    results = {"score": 80, "request_errors": 3}
    assert audited(results, results)["decision"] == "incomplete"


def test_a_partial_status_without_failures_is_only_a_finding():
    verdict = audited(GOOD, record(GOOD, status="partial"))
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["partial_run"])


@pytest.mark.parametrize(
    ("key", "first", "second", "blocks"),
    [
        ("corpus_sha256", "aa", "bb", True),
        ("tasks", ["arc"], ["arc", "mmlu"], True),
        ("ctx", 512, 4096, True),
        ("seed", 1, 2, True),
        ("model", "alice/tiny", "bob/tiny", True),
        ("model", "/models/tiny.gguf", "/models/huge.gguf", True),
        ("model", "/a/checkpoint-5", "/b/checkpoint-5", True),
        ("model", "/models/tiny.gguf", "C:\\m\\tiny.gguf", False),
        ("model", "/a/one/ggml-model.gguf", "/a/other/ggml-model.gguf", True),
        ("model", "/home/a/tiny-chat", "/home/b/tiny-chat", False),
        (
            "model",
            "/h/models--a--tiny/snapshots/1f/x.gguf",
            "/h/models--a--tiny/snapshots/2e/x.gguf",
            True,
        ),
        ("corpus", "/data/wiki/test.txt", "/data/code/test.txt", True),
        ("corpus", "/data/wiki/test.txt", "wiki/test.txt", False),
        ("seed", 1, None, False),
        ("threads", 4, 8, False),
    ],
)
def test_only_settings_that_change_the_experiment_make_runs_incomparable(
    key, first, second, blocks
):
    verdict = audited(record(GOOD, settings={key: first}), record(GOOD, settings={key: second}))
    assert verdict["decision"] == ("incomparable" if blocks else "reproduced")
    assert [(d["field"], d["blocks"]) for d in verdict["context_differences"]] == [
        (f"settings.{key}", blocks)
    ]


def test_scores_over_different_numbers_of_items_are_incomparable():
    verdict = audited({"passed": 5, "total": 10}, {"passed": 10, "total": 20})
    assert (verdict["decision"], verdict.codes) == ("incomparable", ["different_items"])


def test_different_units_are_incomparable():
    runs = (record({"t": 5}, quantities={"t": {"unit": unit}}) for unit in ("ms", "s"))
    assert audited(*runs).codes == ["different_units"]


def test_ignoring_every_quantity_is_incomparable():
    assert audited(GOOD, GOOD, policy=rule(ignore=True))["decision"] == "incomparable"


def test_a_pass_is_established_only_if_the_intervals_are_within_tolerance():
    low_noise = [100.01, 100.22, 99.93, 100.14, 99.85, 100.06]
    high_noise = [90.1, 110.2, 95.3, 104.4, 99.5, 100.6]
    require = {"require": "established"}
    assert audited(GOOD, GOOD | {"tg_tps": 101})["strength"] == "observed"
    assert audited(GOOD, GOOD | {"tg_tps": 101}, policy=require)["decision"] == "capability_gap"
    assert audited(rounds(tps=high_noise), rounds(tps=high_noise[::-1]))["strength"] == "observed"
    verdict = audited(rounds(tps=low_noise), rounds(tps=low_noise[::-1]), policy=require)
    assert (verdict["decision"], verdict["strength"]) == ("reproduced", "established")


def test_noise_measured_by_pilots_turns_a_capability_gap_into_a_shift():
    runs = {"tg_tps": 100.25}, {"tg_tps": 90.25}
    assert audited(*runs)["decision"] == "capability_gap"
    policy, _ = frozen(*({"tg_tps": tps} for tps in (100.1, 100.4, 99.8, 100.2, 99.9)))
    assert audited(*runs, policy=policy)["decision"] == "shifted"


def test_an_outlying_run_is_left_out_of_the_noise_that_it_is_tested_against():
    steady = [{"tg_tps": tps} for tps in (100.1, 100.4, 99.8, 100.2)]
    assert audited(*steady[:3], {"tg_tps": 90.25})["decision"] == "capability_gap"
    assert audited(*steady, {"tg_tps": 90.25})["decision"] == "shifted"


@pytest.mark.parametrize("values", [(100, 101, 99, 1000, 1000), (100, 101, 99, 100, 200, 200)])
def test_two_outlying_runs_do_not_hide_each_other(values):
    assert audited(*({"tg_tps": value + 0.25} for value in values))["decision"] == "shifted"


def test_low_noise_between_rounds_rules_out_drift_only_if_they_were_interleaved():
    before = [100.01, 100.22, 99.93, 100.14, 99.85, 100.06]
    after = [95.02, 95.11, 94.93, 95.24, 94.95, 95.06]
    sequential = audited(rounds(tps=before), rounds(tps=after))
    assert sequential["decision"] == "capability_gap"
    assert "drift" in sequential["next_step"]
    interleaved = audited(rounds(tps=before, pairing="p"), rounds(tps=after, pairing="p"))
    assert interleaved["decision"] == "shifted"
