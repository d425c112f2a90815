"""How a quantity is classed as deterministic or noisy, and on what basis."""

import pytest

from records import audited, frozen, record, rounds, rule


def class_of(verdict):
    (quantity,) = verdict["quantities"]
    return quantity["class"], quantity["basis"]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([{"ppl": 9.3}, {"ppl": 9.4}], ("deterministic", "expected")),
        ([{"tps": 50.123}, {"tps": 50.123}], ("noisy", "expected")),
        ([{"wobble": 3.25}, {"wobble": 3.25}], ("deterministic", "assumed")),
        ([{"wobble": 3.25}, {"wobble": 3.26}], ("noisy", "assumed")),
        ([{"ppl": 9.3}] * 3, ("deterministic", "measured")),
        ([{"peak_rss_kib": 41416}] * 3, ("deterministic", "measured")),
        ([{"wobble": 3.14159}] * 3 + [{"wobble": 4}], ("deterministic", "measured")),
        # Values with few digits can be equal by chance, and so can a few memory readings.
        ([{"load_time_ms": 12}] * 3, ("noisy", "expected")),
        ([{"peak_rss_kib": 41416}] * 3 + [{"peak_rss_kib": 41420}], ("noisy", "expected")),
        ([{"wobble": 3, "wobble_stddev": 0.1}] * 2, ("noisy", "measured")),
        ([rounds(ppl=[9.3, 9.4]), rounds(ppl=[9.3, 9.3])], ("noisy", "measured")),
        # A standard error over items does not measure the variation between reruns.
        ([{"acc": 0.5, "acc_stderr": 0.02}] * 2, ("deterministic", "expected")),
        ([record({"acc": 0.5}, settings={"temperature": 0.7})] * 2, ("noisy", "expected")),
        ([record({"acc": 0.5}, settings={"temperature": 0})] * 2, ("deterministic", "expected")),
        ([record({"ppl": 9}, settings={"temperature": 0.7})] * 2, ("deterministic", "expected")),
    ],
)
def test_class_and_basis(runs, expected):
    assert class_of(audited(*runs)) == expected


def test_a_class_declared_in_the_policy_overrides_the_evidence():
    runs = [rounds(tps=[50.1, 50.2])] * 2
    declared = audited(*runs, policy=rule(**{"class": "deterministic"}))
    assert class_of(declared) == ("deterministic", "declared")


def test_a_measured_class_states_an_upper_bound_on_the_chance_of_a_different_value():
    # Ten identical repeats: scipy.stats.beta.ppf(0.95, 1, 10) is 0.2589.
    quantity = audited(*[{"ppl": 9.3}] * 11).row("ppl")
    assert "11 launches, so the chance that another differs is at most 26%" in quantity["evidence"]


@pytest.mark.parametrize(
    "later",
    [
        [{"ppl": 12.5}, {"ppl": 7.1}, {"ppl": 10.9}, {"ppl": 14.2}],
        [rounds(ppl=[9.3, 12.5, 11.1])],
        [{"ppl": 12.5, "ppl_stddev": 3}],
        # The mean is inside the tolerance, but one launch is outside.
        [rounds(ppl=[9.3] * 19 + [10.3])],
    ],
)
def test_variation_in_later_runs_does_not_turn_a_divergence_into_noise(later):
    assert audited({"ppl": 9.3}, *later)["decision"] == "diverged"


def test_a_quantity_that_varied_between_pilots_is_noisy():
    policy, warnings = frozen({"kld": 0.061}, {"kld": 0.066}, {"kld": 0.063})
    assert "kld should be deterministic, but varied" in warnings
    verdict = audited({"kld": 0.061}, {"kld": 0.065}, policy=policy)
    assert (class_of(verdict), verdict["decision"]) == (("noisy", "measured"), "capability_gap")
    assert "not_identical" in verdict.codes


def test_identical_pilots_do_not_count_as_measured_noise():
    policy, _ = frozen(*[{"peak_rss_kib": 41416}] * 3)
    verdict = audited({"peak_rss_kib": 41416}, {"peak_rss_kib": 41420}, policy=policy)
    assert class_of(verdict) == ("noisy", "expected")


def test_the_same_run_given_three_times_is_no_evidence_of_determinism():
    run = record({"tps": 50.1234}, id="a", started_at="2026-01-01T00:00:00Z")
    verdict = audited(run, run, run)
    assert class_of(verdict) == ("noisy", "expected")
    assert "same_run" in verdict.codes
