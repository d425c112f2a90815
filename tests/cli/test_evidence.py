"""Broken measurements look like improvements. None may pass, and their honest twins must."""

import pytest

from records import audited, gated, record, rounds
from support import gate, imported, write


@pytest.mark.parametrize(
    ("name", "base", "head"),
    [
        ("ttft_ms", 30.5, -1),
        ("ttft_ms", -1, -1),
        ("decode_seconds", 12.5, 0),
        ("peak_rss_mib", 900, 0),
        ("model_size_bytes", 4e9, -1),
        ("tokens_per_second", 0, 80.5),
        ("perplexity", 7.5, 0),
        ("wer", 0.2, -1),
        ("kld", 0.02, -1),
        ("accuracy", 70, 170),
        ("word_perplexity", 7.5, 0.4),
        ("kld", 0.02, -0.5),
        ("loss", 2.5, -999),
        ("cost_usd", 5.5, -2),
        ("toxicity", 0.2, -0.5),
        ("spearman", 61, 170),
    ],
)
def test_an_impossible_value_is_missing_evidence(name, base, head):
    for verdict in (gated({name: base}, {name: head}), audited({name: base}, {name: head})):
        assert verdict["decision"] not in ("pass", "reproduced")
        assert verdict.finding("impossible_value")["quantities"] == [name]
        assert not verdict.row(name).get("improved")


def test_one_impossible_launch_is_not_averaged_away():
    verdict = gated(rounds(latency_ms=[50.1, 50.9, 49.7]), rounds(latency_ms=[50.3, -1, 49.9]))
    assert verdict["decision"] == "incomplete"
    assert "the value -1" in verdict["reason"]


def test_two_runs_that_timed_nothing_have_not_reproduced():
    results = {"latency_ms": 0, "tokens_per_second": 0}
    assert audited(results, results)["decision"] == "incomplete"


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ({"queue_time_ms": 0, "latency_ms": 9.5}, {"queue_time_ms": 0, "latency_ms": 9.5}),
        ({"accuracy": 0}, {"accuracy": 0}),
        ({"wer": 0.2}, {"wer": 0}),
        ({"reward": -3.5}, {"reward": -3.5}),
        ({"latency_ms": 400.5}, {"latency_ms": 20.5}),
        ({"kld": 0.1}, {"kld": 0.0001}),
        ({"accuracy": 0.02}, {"accuracy": 0.9}),
        ({"log_ppl": 0.7, "bpb": 0.7}, {"log_ppl": 0.6, "bpb": 0.6}),
        ({"ppl_uncertainty": 0.03}, {"ppl_uncertainty": 0.03}),
        ({"pearson": -0.2}, {"pearson": 0.7}),
        ({"num_correct": 1}, {"num_correct": 30}),
        ({"hard_accuracy": 0.8, "accuracy": 61}, {"hard_accuracy": 2.4, "accuracy": 61}),
    ],
)
def test_zeros_and_large_gains_that_can_be_real_pass(base, head):
    assert gated(base, head)["decision"] == "pass"


@pytest.mark.parametrize(
    ("name", "base", "head"),
    [
        ("exact_match", 0.61, 58),
        ("exact_match", 0.7, 1.7),
        ("wer", 12.5, 0.19),
        ("latency", 1200.5, 2.9),
        ("memory", 4096e6, 5100),
        ("spearman", 0.61, 58),
        ("judge_score", 0.81, 6.5),
    ],
)
def test_a_change_of_scale_is_no_improvement(name, base, head):
    verdict = gated({name: base}, {name: head})
    assert verdict["decision"] == "incomparable"
    assert verdict.finding("different_scale")["quantities"] == [name]
    assert "--ignore" in verdict["next_step"]


def test_a_collapse_stays_a_regression_with_a_note_on_the_scale():
    verdict = gated({"accuracy": 61}, {"accuracy": 0.6})
    assert verdict["decision"] == "regression"
    assert "effect" not in verdict.finding("different_scale")


def test_a_bound_in_the_policy_states_the_range():
    policy = {"rules": [{"name": "latency_ms", "min": 0}]}
    assert gated({"latency_ms": 900.5}, {"latency_ms": 0}, policy=policy)["decision"] == "pass"


@pytest.mark.parametrize(
    ("base", "head", "decision"),
    [
        (-1e-6, 0, "pass"),
        (0, 2e-6, "pass"),
        (-2e-5, 1e-5, "pass"),
        (-1e-6, 4e-4, "regression"),
        (2e-6, 4e-5, "regression"),
    ],
)
def test_a_divergence_of_zero_may_have_rounding_error(base, head, decision):
    assert gated({"kld": base}, {"kld": head})["decision"] == decision


def test_an_exact_divergence_gets_no_allowance_for_rounding():
    policy = {"rules": [{"name": "kld", "exact": True}]}
    assert gated({"kld": 0}, {"kld": 1e-6}, policy=policy)["decision"] == "regression"


def served(failed, layout):
    return {
        "total": {"total_requests": 1000, "failed_requests": failed},
        "succeeded": {"successful_requests": 1000 - failed, "failed_requests": failed},
        "implied": {"requests_sent": 1000, "requests_completed": 1000 - failed},
        "rate": {"num_requests": 1000, "error_rate": failed / 1000},
        "nested": {"requests": {"total": 1000, "failed_requests": failed}},
    }[layout] | {"p50_ms": 20.5}


@pytest.mark.parametrize("layout", ["total", "succeeded", "implied", "rate", "nested"])
def test_failed_requests_on_either_side_stop_a_pass_unless_that_share_is_allowed(layout):
    healthy, flaky, broken = (served(failed, layout) for failed in (0, 5, 6))
    for base, head in ((flaky, healthy), (flaky, flaky)):
        verdict = gated(base, head)
        assert verdict["decision"] == "incomplete"
        assert "--max-failed" in verdict["next_step"]
    verdict = gated(healthy, flaky)
    assert verdict["decision"] == "incomplete"
    assert "needs_absolute_tolerance" not in verdict.codes
    allowed = gated(healthy, flaky, "--max-failed", "0.5%")
    assert allowed["decision"] == "pass"
    assert "(0.5% of the requests)" in allowed.finding("failures_allowed")["message"]
    assert gated(healthy, broken, "--max-failed", "0.5%")["decision"] == "incomplete"
    assert gated(broken, healthy, "--max-failed", "0.5%")["decision"] == "incomplete"


def test_a_share_cannot_excuse_failures_out_of_an_unknown_number():
    base, head = ({"failed_requests": count, "p50_ms": 20.5} for count in (0, 2))
    verdict = gated(base, head, "--max-failed", "50%")
    assert verdict["decision"] == "incomplete"
    assert '"max"' in verdict["next_step"]
    policy = {"rules": [{"name": "failed_requests", "max": 2}]}
    assert gated(base, head, policy=policy)["decision"] == "pass"
    assert gated(head | {"failed_requests": 3}, head, policy=policy)["decision"] == "incomplete"


def test_a_recorded_share_of_failures_can_be_allowed_but_a_crash_cannot():
    results = {"p50_ms": 20.5}
    some = record(results, failures=[{"reason": "HTTP 500", "failed": 1, "attempted": 200}])
    crash = record(results, failures=[{"reason": "killed"}])
    assert gated(results, some)["decision"] == "incomplete"
    assert gated(results, some, "--max-failed", "1%")["decision"] == "pass"
    assert gated(results, crash, "--max-failed", "99%")["decision"] == "incomplete"


@pytest.mark.parametrize(
    "results",
    [
        {"error_rate": 0.08, "latency_ms": 3.5},
        {"completed": 30, "total": 50},
        {"success_rate": 0.3, "mean_time_s": 35.5, "num_prompts": 100},
    ],
)
def test_a_models_mistakes_are_not_failed_requests(results):
    assert gated(results, results)["decision"] == "pass"


@pytest.mark.parametrize(
    "failures",
    [
        {"error_rate": 0.9},
        {"success_rate": 0.1},
        {"num_requests": 100, "success_rate": 0.9},
        {"requests": {"total": 100, "successful": 90}},
        {"successful_requests": 0},
        {"num_requests": 100, "dropped_requests": 9},
        {"status_codes": {"200": 90, "503": 10}},
        {"HTTPErrors": 9},
        {"passed": 90, "failed": 10},
    ],
)
def test_two_load_tests_with_the_same_failures_do_not_pass(failures):
    results = failures | {"p50_ms": 20.5}
    verdict = gated(results, results)
    assert (verdict["decision"], verdict.codes[0]) == ("incomplete", "recorded_failure")


def test_a_direction_says_that_a_rate_beside_timings_is_a_score():
    results = {"success_rate": 0.1, "p50_ms": 20.5}
    assert "--better" in gated(results, results)["next_step"]
    assert gated(results, results, "--better", "success_rate=higher")["decision"] == "pass"


@pytest.mark.parametrize(
    "failures",
    [
        {"errors_per_sec": 5},
        {"output": {"errored": {"mean": 5}}},
        {"request_error_rate": {"mean": 0.9}},
        {"timeouts": 6, "http_5xx": 6},
    ],
)
def test_only_a_count_of_all_the_failures_can_be_allowed(failures):
    results = failures | {"num_prompts": 1000, "p50_ms": 20.5}
    assert gated(results, results, "--max-failed", "1%")["decision"] == "incomplete"


def test_an_allowed_count_covers_the_other_numbers_about_the_same_failures():
    results = served(8, "total") | {"errors_per_sec": 0.4, "timeouts": 5, "http_5xx": 3}
    assert gated(results, results, "--max-failed", "1%")["decision"] == "pass"


def test_a_count_given_as_a_statistic_can_be_allowed():
    results = {"num_prompts": 1000, "error_request_count": {"avg": 8}, "p50_ms": 20.5}
    assert gated(results, results, "--max-failed", "1%")["decision"] == "pass"


@pytest.mark.parametrize("rest", [{}, {"total": 500}])
def test_failed_test_cases_are_judged_as_results(rest):
    good, poor = ({"passed": 500 - count, "failed": count} | rest for count in (100, 300))
    assert gated(good, good)["decision"] == "pass"
    assert gated(poor, good)["decision"] == "pass"
    assert gated(good, poor)["decision"] == "regression"


def counted(passed, total):
    return {"quiz": {"score": 100 * passed / total, "passed": passed, "total": total}}


@pytest.mark.parametrize(
    ("results", "strength"),
    [
        (counted(5, 10), "observed"),
        (counted(80_000, 100_000), "established"),  # 1.96 * sqrt(2 * 0.8 * 0.2 / 1e5) is 0.35%
        ({"accuracy": 0.8}, "observed"),
        ({"zorkness": 0.8}, "observed"),
        ({"perplexity": 7.5}, "established"),
    ],
)
def test_a_gate_establishes_nothing_without_an_interval(results, strength):
    assert gated(results, results)["strength"] == strength
    required = gated(results, results, policy={"require": "established"})
    assert required["decision"] == ("pass" if strength == "established" else "capability_gap")


def test_an_audit_establishes_a_score_only_if_it_is_identical():
    assert audited({"accuracy": 0.8}, {"accuracy": 0.8})["strength"] == "established"
    assert audited({"accuracy": 0.8}, {"accuracy": 0.79})["strength"] == "observed"
    required = audited({"accuracy": 0.8}, {"accuracy": 0.79}, policy={"require": "established"})
    assert required["decision"] == "capability_gap"
    assert required["reason"].endswith("there is none for accuracy.")


@pytest.mark.parametrize(
    ("name", "base", "head", "bound"),
    [("latency_ms", 30.5, -1, {"max": 100}), ("accuracy", 0.61, 58, {"min": 0.5})],
)
def test_a_bound_on_the_worse_side_excuses_no_value(name, base, head, bound):
    verdict = gated({name: base}, {name: head}, policy={"rules": [{"name": name} | bound]})
    assert verdict["decision"] in ("incomplete", "incomparable")


def test_a_name_is_no_proportion_if_all_its_values_are_above_100():
    base, head = ({"ttft": {"total_recall": value}} for value in (300.5, 900.5))
    assert gated(base, base)["decision"] == "pass"
    assert gated(base, head)["decision"] == "regression"


def test_a_direction_given_to_import_overrides_a_well_known_name():
    base, head = (
        imported(write("raw.json", {"accuracy": value}), "--better", "accuracy=lower")
        for value in (0.8, 0.4)
    )
    assert gated(base, head)["decision"] == "pass"


def test_an_older_record_that_has_a_setting_as_a_result_still_matches_a_new_file():
    results = {"tensor_parallel_size": 2, "tps": 80.5}
    stored = write("stored.json", {"schema": "reproaudit.run/1", "results": results})
    assert gate(stored, write("new.json", results))["decision"] == "pass"
    other = write("other.json", results | {"tensor_parallel_size": 4})
    assert gate(stored, other)["decision"] == "incomplete"


def test_a_memory_use_of_zero_percent_is_possible():
    results = rounds(**{"memory [%]": [0, 85, 90]})
    assert audited(results, results)["decision"] == "reproduced"


def test_an_error_rate_is_not_excused_by_leaving_out_the_number_of_requests():
    base, head = {"num_prompts": 100, "error_rate": 0}, {"error_rate": 0.4}
    assert gated(base, head, "--max-failed", "1%")["decision"] == "incomplete"
