"""The gate on interleaved rounds: statistics compared with scipy, and simulated error rates."""

import json

import numpy as np
import pytest
from scipy import stats

from records import files, gated, rounds, rule
from support import reproaudit


def paired_run(**columns):
    """A record of interleaved rounds, to use as the base or the head."""
    return rounds(pairing="p", **{name: np.asarray(v).tolist() for name, v in columns.items()})


def noisy(seed, *shape, sigma=0.01):
    return 100 * np.random.default_rng(seed).lognormal(0, sigma, shape)


def robust_scores(base, head):
    """Each round's score as docs/gate.md defines it. Inputs are logarithms; higher is worse."""
    unit = 0.8 * np.median(abs(head - base))

    def influence(difference):
        return difference / unit / (1 + (difference / unit) ** 2)

    scores = influence(head - base)
    for i in range(len(base)):
        near = [j for j in range(len(base)) if 0 < abs(i - j) <= 2]
        others = np.r_[base[near], head[near]]
        scores[i] += (influence(head[i] - others) - influence(base[i] - others)).sum() / 8
    return scores * (1 - 0.75 * (stats.rankdata(np.minimum(base, head)) - 0.5) / len(base))


@pytest.mark.parametrize(("count", "error"), [(12, 1e-3), (17, 0.15)])
def test_the_joint_test_is_scipys_permutation_test_of_the_largest_z(count, error):
    base, head = np.log(noisy(1, 2, count, sigma=0.1)), np.log(noisy(2, 2, count, sigma=0.1))
    head[0] += 0.08
    columns = [robust_scores(b, h) for b, h in zip(base, head, strict=True)] + list(head - base)
    scores = np.array([column / np.linalg.norm(column) for column in columns])
    penalties = np.array([0, 0, 0.4, 0.4])

    def largest(signs, axis):
        return (signs @ scores.T - penalties).max(axis=axis)

    expected = stats.permutation_test(
        (np.ones(count),),
        largest,
        permutation_type="samples",
        vectorized=True,
        n_resamples=np.inf,
        alternative="greater",
    ).pvalue
    verdict = gated(*(paired_run(a_ms=np.exp(x[0]), b_ms=np.exp(x[1])) for x in (base, head)))
    assert 0.01 < expected < 0.5
    assert verdict.row("a_ms")["p"] == pytest.approx(expected, rel=error)


def test_each_end_of_the_interval_is_where_scipys_test_gives_five_percent():
    base, head = np.log(noisy(3, 14, sigma=0.05)), np.log(noisy(4, 14, sigma=0.05))
    quantity = gated(paired_run(wall_ms=np.exp(base)), paired_run(wall_ms=np.exp(head))).row(
        "wall_ms"
    )
    assert (quantity["test"], quantity["confidence"]) == ("typical_launch", 0.9)
    below, above = (np.log1p(quantity["effect"]) + step for step in (-2e-4, 2e-4))
    assert robust_scores(base, head - below).sum() > 0 > robust_scores(base, head - above).sum()
    for bound, alternative in zip(quantity["interval"], ("greater", "less"), strict=True):
        scores = robust_scores(base, head - np.log1p(bound))
        test = stats.permutation_test(
            (scores,),
            np.sum,
            permutation_type="samples",
            vectorized=True,
            n_resamples=np.inf,
            alternative=alternative,
        )
        assert test.pvalue == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize(
    ("name", "factor", "decision"),
    [
        ("tg_tps", 1, "pass"),
        ("tg_tps", 0.99, "pass"),  # real, but inside the tolerance
        ("tg_tps", 0.95, "regression"),
        ("tg_tps", 1.05, "pass"),
        ("wall_ms", 1.05, "regression"),
        ("wall_ms", 0.95, "pass"),
        ("wobble", 1, "pass"),
        ("wobble", 1.05, "regression"),
        ("wobble", 0.95, "regression"),
    ],
)
def test_a_simulated_change_is_detected_and_its_size_is_estimated(name, factor, decision):
    verdict = gated(
        paired_run(**{name: noisy(5, 32, 3)}), paired_run(**{name: factor * noisy(6, 32, 3)})
    )
    quantity = verdict.row(name)
    assert verdict["decision"] == decision
    assert quantity["effect"] == pytest.approx(factor - 1, abs=0.005)
    assert quantity["interval"][0] < quantity["effect"] < quantity["interval"][1]
    assert quantity["improved"] is (decision == "pass" and abs(factor - 1) > 0.02)


@pytest.mark.parametrize(("shift", "decision"), [(-10, "regression"), (10, "pass"), (0, "pass")])
@pytest.mark.parametrize("offset", [-200, -100])
def test_values_below_and_around_zero_keep_their_direction(offset, shift, decision):
    base, head = (
        paired_run(margin=noisy(seed, 32) + offset + by) for seed, by in [(7, 0), (8, shift)]
    )
    verdict = gated(base, head, policy=rule(better="higher", absolute=2))
    assert verdict["decision"] == decision
    assert shift == 0 or verdict.row("margin")["effect"] * shift > 0


def test_a_stall_in_one_sample_is_caught_although_the_best_sample_is_unchanged():
    head = noisy(10, 32, 5)
    head[:, 2] /= 1.6
    quantity = gated(paired_run(tps=noisy(9, 32, 5)), paired_run(tps=head)).row("tps")
    assert (quantity["outcome"], quantity["test"]) == ("regression", "typical_launch")
    assert quantity["effect"] == pytest.approx(-0.075, abs=0.005)


@pytest.mark.parametrize(("count", "decision"), [(20, "capability_gap"), (128, "regression")])
def test_a_few_very_slow_launches_never_pass(count, decision):
    head = noisy(12, count, sigma=0.002)
    head[::4] /= 2
    quantity = gated(paired_run(tps=noisy(11, count, sigma=0.002)), paired_run(tps=head)).row("tps")
    assert (quantity["outcome"], quantity["test"]) == (decision, "all_launches")


@pytest.mark.parametrize(("name", "value"), [("wall_ms", 10000), ("wall_ms", 200), ("tps", 1)])
def test_one_launch_that_moves_the_mean_beyond_the_tolerance_prevents_a_pass(name, value):
    head = noisy(12, 32, sigma=0.002)
    head[5] = value
    verdict = gated(paired_run(**{name: noisy(11, 32, sigma=0.002)}), paired_run(**{name: head}))
    assert verdict["decision"] == "capability_gap"


def test_missing_rounds_make_the_gate_incomplete():
    base, head = (paired_run(tps=noisy(seed, 32), wall_ms=noisy(seed, 32)) for seed in (1, 2))
    assert gated(base, head | {"rounds": head["rounds"][:12]})["decision"] == "incomplete"
    one_round_behind = gated(base, head | {"rounds": head["rounds"][:31]}, "--rounds", 64)
    assert one_round_behind["decision"] == "pass"
    del head["rounds"][7]["results"]["tps"]
    assert gated(base, head).finding("missing_rounds")["quantities"] == ["tps"]


@pytest.mark.parametrize(
    ("name", "base", "head"), [("t_ms", 100, 102), ("t_ms", 50, 51), ("tps", 100, 98)]
)
def test_a_change_equal_to_the_tolerance_passes(name, base, head):
    assert (
        gated(paired_run(**{name: [base] * 32}), paired_run(**{name: [head] * 32}))["decision"]
        == "pass"
    )


@pytest.mark.parametrize(("load", "decision"), [(101, "capability_gap"), (1e5, "regression")])
def test_a_noisy_quantity_measured_outside_the_rounds_cannot_pass(load, decision):
    base, head = (paired_run(tps=noisy(1, 32)) | {"results": {"load_ms": ms}} for ms in (100, load))
    verdict = gated(base, head)
    assert verdict["decision"] == decision
    assert "more round" not in verdict["next_step"]


def test_different_sample_counts_in_base_and_head_are_not_a_regression():
    verdict = gated(
        paired_run(tps=noisy(13, 64, 40, sigma=0.05)), paired_run(tps=noisy(14, 64, 2, sigma=0.05))
    )
    assert verdict["decision"] != "regression"


def test_a_capability_gap_reports_the_detectable_change_and_the_rounds_needed():
    base, head = noisy(15, 2000, sigma=0.08), noisy(16, 2000, sigma=0.08)
    verdict = gated(paired_run(tps=base[:24]), paired_run(tps=head[:24]))
    quantity = verdict.row("tps")
    assert verdict["decision"] == "capability_gap"
    assert 0.04 < quantity["detectable"] < 0.15
    needed = quantity["rounds_needed"]
    assert needed > 300
    assert "runs with 50 rounds and a tolerance of about" in verdict["next_step"]
    assert gated(paired_run(tps=base[:needed]), paired_run(tps=head[:needed]))["decision"] == "pass"


def test_too_few_rounds_are_reported_and_never_give_a_regression():
    for count in (1, 2, 6):
        verdict = gated(paired_run(tps=noisy(17, count)), paired_run(tps=noisy(18, count) / 2))
        assert verdict["decision"] == "capability_gap"
        assert ("too_few_rounds" if count > 1 else "not_in_rounds") in verdict.codes
    assert (
        gated(paired_run(tps=noisy(17, 7)), paired_run(tps=noisy(18, 7) / 2))["decision"]
        == "regression"
    )


def test_values_that_never_vary_pass():
    assert gated(paired_run(rss_kib=[400] * 8), paired_run(rss_kib=[400] * 8))["decision"] == "pass"
    assert (
        gated(paired_run(rss_kib=[400] * 8), paired_run(rss_kib=[440] * 8))["decision"]
        == "regression"
    )


def test_runs_with_different_pairings_are_not_paired():
    verdict = gated(
        paired_run(tps=noisy(19, 32)), paired_run(tps=0.9 * noisy(20, 32)) | {"pairing": "other"}
    )
    assert (verdict["decision"], verdict["paired"]) == ("capability_gap", False)


def test_the_interleaved_flag_pairs_runs_that_record_no_pairing():
    base, head = (rounds(tps=values.tolist()) for values in (noisy(19, 32), 0.9 * noisy(20, 32)))
    assert gated(base, head, "--interleaved")["decision"] == "regression"
    assert "not_interleaved" in gated(base, head, "--rounds", 32).codes
    del head["rounds"][3]
    assert gated(base, head, "--interleaved")["decision"] == "incomparable"


def test_the_error_rates_of_all_looks_add_up_to_the_overall_rates():
    base, head = noisy(21, 70), noisy(22, 70)
    looks = {}
    for done in (2, 11, 12, 15, 16, 24, 31, 32, 48, 63, 64, 70):
        look = gated(paired_run(tps=base[:done]), paired_run(tps=head[:done]), "--rounds", 64)[
            "look"
        ]
        looks[look["rounds"]] = look
        assert look.get("next", 99) > done
    assert list(looks) == [2, 11, 12, 16, 24, 32, 48, 64]
    assert sum(look["regression_alpha"] for look in looks.values()) == pytest.approx(0.01)
    assert sum(look["pass_alpha"] for look in looks.values()) == pytest.approx(0.05)


def test_a_large_slowdown_is_decided_at_the_first_look_of_the_recorded_plan():
    base, head = paired_run(tps=noisy(23, 12)), paired_run(tps=0.8 * noisy(24, 12))
    verdict = gated(*(run | {"planned_rounds": 64} for run in (base, head)))
    assert (verdict["decision"], verdict["look"]["next"]) == ("regression", 16)


def decision(base, head, *flags):
    runs = (paired_run(**{f"t{i}_tps": column for i, column in enumerate(x)}) for x in (base, head))
    return json.loads(reproaudit("gate", *files(*runs), *flags, "--format=json").stdout)["decision"]


def base_and_head_without_change(rng, noise, quantities, count):
    """Splits one series of launches between base and head, in random order within each round."""
    shape = (quantities, 2 * count)
    launches = {
        "normal": lambda: 100 * rng.lognormal(0, 0.1, shape),
        "heavy-tailed": lambda: 100 * np.exp(np.clip(0.05 * rng.standard_cauchy(shape), -5, 5)),
        "drifting": lambda: 100 * np.exp(np.cumsum(rng.normal(-0.03, 0.05, shape), axis=1)),
        "tied": lambda: rng.integers(4, 7, shape) * 20.0,
    }[noise]()
    first = 2 * np.arange(count) + rng.integers(2, size=count)
    return launches[:, first], launches[:, first ^ 1]


def within_sampling_error(count, trials, rate):
    return stats.binomtest(count, trials, rate, alternative="greater").pvalue > 0.005


@pytest.mark.repetitive
def test_calibration_an_unchanged_head_is_blocked_at_most_once_in_a_hundred():
    rng = np.random.default_rng(1)
    noises = ["normal", "heavy-tailed", "drifting", "tied"] * 150
    blocked = sum(
        decision(*base_and_head_without_change(rng, noise, 4, 24)) == "regression"
        for noise in noises
    )
    assert within_sampling_error(blocked, len(noises), 0.01)


@pytest.mark.repetitive
def test_calibration_a_change_equal_to_the_tolerance_rarely_passes_at_any_look():
    rng = np.random.default_rng(2)
    passed = 0
    for _ in range(150):
        base, head = base_and_head_without_change(rng, "normal", 1, 32)
        looks = (decision(base[:, :n], 0.98 * head[:, :n], "--rounds=32") for n in (12, 16, 24, 32))
        passed += next((d for d in looks if d != "capability_gap"), None) == "pass"
    assert within_sampling_error(passed, 150, 0.05)
