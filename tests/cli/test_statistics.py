"""Compares the statistics in an audit's verdict with scipy's."""

import numpy as np
import pytest
from scipy import stats

from records import audited, frozen, rounds

A = [100.31, 103.52, 97.13, 101.84, 99.25, 102.66, 98.47]
B = [108.11, 112.92, 104.33, 111.74, 105.15, 112.36, 107.07]


@pytest.mark.parametrize(
    ("name", "sigma"),
    [("tg_tps", 0.10), ("ttft_ms", 0.15), ("load_time_ms", 0.35), ("peak_rss_kib", 0.02)],
)
def test_assumed_noise_uses_a_normal_test_corrected_for_the_noisy_quantities(name, sigma):
    later = 100.25 * np.exp(4.5 * sigma)
    others = {"wall_s": 5, "ppl": 9}
    quantity = audited({name: 100.25} | others, {name: later} | others).row(name)
    assert quantity["noise_allowed"] == {"sigma": sigma, "source": "assumed"}
    assert quantity["p"] == pytest.approx(2 * 2 * stats.norm.sf(4.5 / np.sqrt(2)), rel=1e-5)


def test_assumed_noise_is_never_below_the_spread_in_the_records():
    verdict = audited({"tps": 100, "tps_stddev": 30}, {"tps": 55, "tps_stddev": 2})
    assert verdict.row("tps")["noise_allowed"]["sigma"] == 0.3
    assert verdict["decision"] == "capability_gap"


def test_three_runs_are_corrected_for_their_three_pairs():
    quantity = audited({"tps": 100.25}, {"tps": 120.25}, {"tps": 160.25}).row("tps")
    z = np.log(160.25 / 100.25) / (0.1 * np.sqrt(2))
    assert quantity["p"] == pytest.approx(3 * 2 * stats.norm.sf(z), rel=1e-5)


def test_pilot_noise_uses_a_t_test():
    policy, _ = frozen(*({"tps": tps} for tps in A))
    quantity = audited({"tps": 100.25}, {"tps": 90.25}, policy=policy).row("tps")
    t = np.log(100.25 / 90.25) / (np.std(np.log(A), ddof=1) * np.sqrt(2))
    # The policy stores only four digits of the noise.
    assert quantity["p"] == pytest.approx(2 * stats.t.sf(t, 6), rel=2e-3)


def test_an_outlying_run_is_tested_against_the_other_runs():
    quantity = audited(*({"tps": tps} for tps in [*A[:3], 120.5, *A[3:]])).row("tps")
    t = (np.log(120.5) - np.mean(np.log(A))) / (np.std(np.log(A), ddof=1) * np.sqrt(1 + 1 / 7))
    assert quantity["p"] == pytest.approx(8 / 0.8 * 2 * stats.t.sf(t, 6), rel=1e-5)


def test_interleaved_rounds_get_a_paired_test():
    quantity = audited(rounds(tps=A, pairing="p"), rounds(tps=B, pairing="p")).row("tps")
    assert quantity["p"] == pytest.approx(stats.ttest_rel(np.log(A), np.log(B)).pvalue, rel=1e-5)


def test_the_interval_from_rounds_is_welchs():
    quantity = audited(rounds(tps=A), rounds(tps=B[:5])).row("tps")
    low, high = (bound * np.mean(A) for bound in quantity["interval"])
    for bound in (low, high):
        shifted = np.array(B[:5]) - bound
        assert stats.ttest_ind(shifted, A, equal_var=False).pvalue == pytest.approx(0.05, rel=1e-4)


def test_the_rounds_needed_follow_from_the_noise_between_rounds():
    quantity = audited(rounds(tps=A), rounds(tps=B)).row("tps")
    variance = (np.var(np.log(A), ddof=1) + np.var(np.log(B), ddof=1)) / 2
    needed = 2.77**2 * variance / 0.02**2
    assert quantity["noise"] == {
        "sigma": pytest.approx(np.sqrt(variance), rel=1e-5),
        "df": 12,
        "source": "rounds",
    }
    assert quantity["rounds_needed"] == np.ceil(needed)
    low, high = needed * 12 / stats.chi2.ppf([0.975, 0.025], 12)
    assert quantity["rounds_range"] == [np.floor(low), np.ceil(high)]


def test_a_suggested_tolerance_uses_t_corrected_for_the_number_of_quantities():
    runs = [{f"m{i}": {"tps": value} for i, value in enumerate(values)} for values in (A, B)]
    sigma = np.sqrt(np.mean(np.log(np.divide(B, A)) ** 2) / 2)
    exact = np.expm1(stats.t.isf(0.05 / 7 / 2, 7) * sigma * np.sqrt(2))
    assert exact <= audited(*runs).row("m0.tps")["could_hold"] < exact + 0.01


def test_derived_quantities_take_their_noise_from_their_arms():
    def run(a, b):
        return {"tps_a": a, "tps_b": b, "tps_delta": b - a, "tps_ratio": b / a}

    verdict = audited(run(100.25, 300.25), run(110.25, 280.25))
    assert verdict.row("tps_ratio")["noise_allowed"]["sigma"] == pytest.approx(
        np.hypot(0.1, 0.1), 1e-5
    )
    delta = np.hypot(10.025, 30.025) / 100.25
    assert verdict.row("tps_delta")["noise_allowed"]["sigma"] == pytest.approx(delta, 1e-5)
