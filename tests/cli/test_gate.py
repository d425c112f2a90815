"""The gate's decisions for runs that were not interleaved."""

import numpy as np
import pytest
from scipy import stats

from records import frozen, gated, record, rounds, rule
from support import gate, shared

BASE = {"ppl": 9.3012, "tg_tps": 100.25}


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        ({}, "pass"),
        ({"ppl": 9.4}, "pass"),
        ({"ppl": 9.6}, "regression"),
        ({"ppl": 8.1}, "pass"),
        ({"tg_tps": 99.1}, "pass"),
        ({"tg_tps": 93.1}, "capability_gap"),
        ({"tg_tps": 60.1}, "regression"),
        ({"tg_tps": 107.1}, "pass"),
        ({"tg_tps": None}, "incomplete"),
        ({"acc": 0.5}, "pass"),
        ({"acc": float("nan")}, "incomplete"),
    ],
)
def test_each_decision(change, decision):
    assert gated(BASE, BASE | change)["decision"] == decision


def test_only_a_change_beyond_noise_is_called_an_improvement():
    verdict = gated(BASE | {"wall_s": 10.25}, {"ppl": 8.1, "tg_tps": 200.5, "wall_s": 9.5})
    assert [quantity["improved"] for quantity in verdict["quantities"]] == [True, True, False]
    assert "The change improves ppl and tg_tps" in verdict["reason"]


def test_the_head_may_add_a_quantity_but_not_lose_one():
    assert gated({"ppl": 9}, {"ppl": 9, "acc": 1}).codes == ["new_quantity"]
    assert gated({"ppl": 9, "acc": 1}, {"ppl": 9})["decision"] == "incomplete"
    assert gated({"ppl": 9}, {"acc": 1})["decision"] == "incomparable"


@pytest.mark.parametrize("head", [25.5, 400.5])
def test_with_no_known_direction_a_change_either_way_counts(head):
    assert gated({"wobble": 100.5}, {"wobble": head})["decision"] == "regression"
    better = "higher" if head > 100 else "lower"
    verdict = gated({"wobble": 100.5}, {"wobble": head}, policy=rule(better=better))
    assert verdict["decision"] == "pass"


def test_an_advisory_quantity_is_reported_and_does_not_block():
    verdict = gated(BASE, BASE | {"ppl": 12}, policy=rule("ppl", advisory=True))
    assert (verdict["decision"], verdict.row("ppl")["outcome"]) == ("pass", "regression")
    assert "Advisory quantities that did not pass: ppl" in verdict["reason"]


@pytest.mark.parametrize(
    ("base", "head", "decision"),
    [(0.0499, 0.0501, "regression"), (0.07, 0.06, "regression"), (0.07, 0.04, "pass")],
)
def test_a_hard_bound_applies_to_the_head_whatever_the_base_value(base, head, decision):
    verdict = gated({"kld": base}, {"kld": head}, policy=rule("kld", max=0.05))
    assert verdict["decision"] == decision


def test_a_hard_bound_applies_to_every_launch_of_a_deterministic_quantity():
    base, head = rounds(kld=[0.04] * 4), rounds(kld=[0.04, 0.04, 0.04, 0.07])
    assert gated(base, head, policy=rule(max=0.05, tolerance="100%"))["decision"] == "regression"


def test_advisory_quantities_do_not_count_in_the_multiple_testing_correction():
    others = {f"other{i}_ms": 5.25 for i in range(500)}
    runs = ({"tg_tps": tps} | others for tps in (100.25, 65.25))
    assert gated(*runs, policy=rule("other*", advisory=True))["decision"] == "regression"


def test_lower_is_better_for_a_toxicity_score():
    assert gated({"toxicity_score": 0.1}, {"toxicity_score": 0.9})["decision"] == "regression"


@pytest.mark.parametrize("word", ["speedup", "ratio"])
def test_the_arms_decide_unless_a_derived_quantity_has_its_own_rule(word):
    def run(old, new):
        return {"size_old": old, "size_new": new, f"size_{word}": old / new}

    assert gated(run(100, 50), run(100, 20))["decision"] == "pass"
    assert gated(run(100, 50), run(60, 50))["decision"] == "pass"
    assert gated(run(100, 50), run(100, 100))["decision"] == "regression"
    own_rule = rule(f"*_{word}", better="higher")
    assert gated(run(100, 50), run(60, 50), policy=own_rule)["decision"] == "regression"


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ({"score": 100, "passed": 200, "total": 200}, {"score": 100, "passed": 20, "total": 200}),
        tuple(record({"acc": 1}, quantities={"acc": {"items": {"a": x, "b": x}}}) for x in (1, 0)),
        tuple(rounds(tps=[100.1, 100.2] * 8, pairing="p") | record({"tps": x}) for x in (100, 50)),
    ],
)
def test_a_value_that_contradicts_its_counts_items_or_rounds_does_not_pass(base, head):
    verdict = gated(base, head)
    assert (verdict["decision"], verdict.codes[0]) == ("incomplete", "inconsistent_record")


def test_one_bad_launch_of_a_deterministic_quantity_is_a_regression():
    verdict = gated(rounds(ppl=[9.3] * 20), rounds(ppl=[9.3] * 19 + [10.3]))
    assert verdict["decision"] == "regression"


@pytest.mark.parametrize(
    ("results", "section", "key", "decision"),
    [
        (BASE, "settings", "model", "pass"),
        (BASE, "settings", "seed", "pass"),
        (BASE, "settings", "corpus", "incomparable"),
        (BASE, "machine", "gpu", "incomparable"),
        (BASE, "machine", "cpu_info", "incomparable"),
        (BASE, "machine", "name", "pass"),
        (BASE, "machine", "gpu_driver", "pass"),
        ({"ppl": 9.3}, "machine", "gpu", "pass"),
    ],
)
def test_the_model_may_change_but_not_the_workload_or_the_hardware(results, section, key, decision):
    base, head = (record(results, **{section: {key: value}}) for value in "AB")
    assert gated(base, head)["decision"] == decision


def test_runs_that_were_not_interleaved_allow_for_drift_even_with_low_noise():
    before = [100.01, 100.22, 99.93, 100.14, 99.85, 100.06] * 5
    verdict = gated(rounds(tps=before), rounds(tps=[0.9 * tps for tps in before]))
    quantity = verdict.row("tps")
    assert (verdict["decision"], quantity["test"]) == ("capability_gap", "drift")
    z = np.log(0.9) / (0.1 * np.sqrt(2))
    assert quantity["p"] == pytest.approx(stats.norm.cdf(z), rel=1e-5)
    detectable_log_change = (stats.norm.isf(0.01) + stats.norm.ppf(0.8)) * 0.1 * np.sqrt(2)
    assert quantity["detectable"] == pytest.approx(1 - np.exp(-detectable_log_change), rel=1e-3)
    assert "Interleave" in verdict["next_step"]
    assert gated(rounds(tps=before), rounds(tps=before))["strength"] == "observed"


def test_noise_in_a_frozen_policy_replaces_the_assumed_noise():
    policy, _ = frozen(*({"tps": tps} for tps in (100.1, 100.4, 99.8, 100.2, 99.9)))
    assert gated({"tps": 100.25}, {"tps": 95.25}, policy=policy)["decision"] == "regression"
    assert gated({"tps": 100.25}, {"tps": 100.15}, policy=policy)["strength"] == "established"
    strict = {"require": "established"}
    assert gated({"tps": 100.25}, {"tps": 100.15}, policy=strict)["decision"] == "capability_gap"


def test_the_gate_compares_two_published_llama_bench_files():
    folder = shared("public/llama-bench-csv")
    base = folder / "coder30b-b9010-run1.csv"
    assert gate(base, folder / "coder30b-b9010-run2.csv")["decision"] == "pass"
    later = gate(base, folder / "coder30b-b9010-four-days-later.csv")
    assert later["decision"] == "capability_gap"
    assert "tg128_tps" in later["reason"]
