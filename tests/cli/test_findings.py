"""The findings that an audit reports, and how it treats deltas and ratios between arms."""

import pytest

from records import audited, record, rounds, rule


def arms(base, new, delta=None, stem="wall", unit="_ms"):
    delta = round(new - base, 6) if delta is None else delta
    return {f"{stem}_old{unit}": base, f"{stem}_new{unit}": new, f"{stem}_delta{unit}": delta}


def speeds(*values):
    return {f"model{i}": {"tg_tps": value} for i, value in enumerate(values)}


def test_a_close_rerun_has_no_findings():
    assert audited(speeds(100.1, 200.2, 50.3), speeds(100.3, 199.8, 50.4)).codes == []


def test_passed_by_luck_uses_the_noise_of_the_quantitys_family():
    verdict = audited(speeds(100.1, 200.2, 50.3), speeds(100.3, 180.8, 56.4))
    assert verdict.finding("passed_by_luck")["quantities"] == ["model0.tg_tps"]


def test_passed_by_luck_uses_the_standard_deviation_in_the_record():
    verdict = audited({"tps": 100.1, "tps_stddev": 9}, {"tps": 100.6, "tps_stddev": 9})
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["passed_by_luck"])
    assert "luck" in verdict["next_step"]


def test_common_shift_needs_all_quantities_to_move_in_one_direction():
    before = speeds(10.1, 20.1, 30.1, 40.1, 50.1, 60.1)
    fell = audited(before, speeds(9.6, 19.1, 28.4, 38.1, 49.9, 57.1))
    assert "All 6 throughput quantities fell" in fell.finding("common_shift")["message"]
    assert "common_shift" not in audited(before, speeds(9.6, 21.1, 28.4, 42.1, 49.9, 57.1)).codes


def test_not_identical_is_reported_inside_the_tolerance():
    verdict = audited({"ppl": 9.30121}, {"ppl": 9.30122})
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["not_identical"])


def test_a_sign_flip_is_reported_inside_the_tolerance():
    verdict = audited(arms(400.5, 402.5), arms(401.5, 400.5))
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["sign_flip"])
    assert verdict.row("wall_delta_ms")["arms"]["held"] is False


def test_a_ratio_that_crosses_one_is_a_sign_flip():
    runs = [{"tps_a": 100.5, "tps_b": b, "tps_ratio": b / 100.5} for b in (101.1, 99.9)]
    assert audited(*runs).codes == ["sign_flip"]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda a, b: arms(a, b), "wall_delta_ms"),
        (lambda a, b: {"wall": {"old": a, "new": b, "delta": b - a}}, "wall.delta"),
        (lambda a, b: {"old": {"t": a}, "new": {"t": b}, "delta": {"t": b - a}}, "delta.t"),
    ],
)
def test_a_delta_is_scaled_by_its_reference_arm(make, name):
    quantity = audited(make(400, 300), make(400, 304)).row(name)
    assert (quantity["scale"], quantity["rel_diff"], quantity["pass"]) == (400, 0.01, True)


def test_the_policy_may_name_the_reference_arm():
    runs = arms(400, 300), arms(400, 304)
    assert audited(*runs, policy=rule(reference="new")).row("wall_delta_ms")["scale"] == 300
    typo = audited(*runs, policy=rule(reference="odl"))
    assert "reference_not_found" in typo.codes


def test_an_ignored_arm_still_scales_its_delta():
    verdict = audited(arms(400, 300), arms(400, 304), policy=rule("*_old_*", ignore=True))
    assert (verdict.row("wall_delta_ms")["scale"], verdict["ignored"]) == (400, ["wall_old_ms"])


@pytest.mark.parametrize(
    ("results", "name"),
    [({"delta_p_rms": 4, "mean": 8, "max": 12}, "delta_p_rms"), (arms(9, 10, 5), "wall_delta_ms")],
)
def test_a_delta_without_matching_arms_is_an_ordinary_quantity(results, name):
    quantity = audited(results, results).row(name)
    assert "arms" not in quantity
    assert quantity["scale"] == results[name]


def test_a_delta_keeps_its_recorded_value_even_if_its_arms_disagree():
    verdict = audited(arms(400.25, 300.25, -95.5), arms(400.25, 300.25, -95.5))
    assert verdict.row("wall_delta_ms")["values"] == [-95.5, -95.5]
    assert "derived_differs_from_arms" in verdict.codes


def test_context_differences_are_listed_and_incidental_ones_are_not():
    first = record({"ppl": 9}, machine={"gpu": "A"}, software={"build": 1}, logs={"x": "a.log"})
    second = record({"ppl": 9}, machine={"gpu": "B"}, software={"build": "1"}, notes="again")
    verdict = audited(first, second)
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["context_difference"])
    assert verdict["context_differences"] == [
        {"field": "machine.gpu", "role": "machine", "values": ["A", "B"], "blocks": False}
    ]


def scored(passed, total, score=None):
    return {"passed": passed, "total": total, "score": score or round(100 * passed / total, 1)}


@pytest.mark.parametrize(
    ("run", "expected_text"),
    [
        (record(scored(5, 9) | {"by_category": {"a": scored(2, 3), "b": scored(3, 6)}}), None),
        (record(scored(5, 9) | {"by_category": {"a": scored(2, 3), "b": scored(4, 6)}}), "6 of 9"),
        (record(scored(5, 9) | {"by_category": {"a": scored(5, 6)}}), "5 of 6"),
        (record(scored(5, 9, 0.5556)), None),
        (record(scored(5, 9, 65.6)), "passed and total"),
        (record(scored(10, 9)), "passed and total"),
        (rounds(tps=[10.1, 10.3]) | record({"tps": 12.5}), "its own rounds"),
        (
            record({"a": 1}, started_at="2026-01-02T00:00:00Z", finished_at="2026-01-01T00:00:00Z"),
            "finished before",
        ),
    ],
)
def test_a_record_that_contradicts_itself_is_reported(run, expected_text):
    verdict = audited(run, run | {"id": "again"})
    if expected_text:
        assert expected_text in verdict.finding("inconsistent_record")["message"]
        assert "contradicts itself" in verdict["next_step"]
    else:
        assert "inconsistent_record" not in verdict.codes


@pytest.mark.parametrize(("first", "second"), [(0.002, 0.003), (0, 0.001)])
def test_a_value_near_zero_gets_a_suggested_absolute_tolerance_that_works(first, second):
    runs = {"gap_ms": first}, {"gap_ms": second}
    verdict = audited(*runs)
    assert verdict["decision"] == "capability_gap"
    assert '"absolute": 0.002' in verdict.finding("needs_absolute_tolerance")["message"]
    assert audited(*runs, policy=rule(absolute=0.002))["decision"] == "reproduced"


def test_a_noisy_quantity_missing_from_a_round_of_one_run_is_incomplete():
    complete, partial = (rounds(tps=[10.1, 10.11, 10.12], ppl=[9, 9, 9]) for _ in range(2))
    del partial["rounds"][1]["results"]["tps"], partial["rounds"][1]["results"]["ppl"]
    verdict = audited(complete, partial)
    assert verdict["decision"] == "incomplete"
    assert verdict.finding("missing_rounds")["quantities"] == ["tps"]
    assert audited(partial, partial)["decision"] == "reproduced"


def test_a_delta_may_be_the_reference_arm_minus_the_other_arm():
    def run(new):
        return {"acc_old": 0.8, "acc_new": new, "acc_delta": round(0.8 - new, 3)}

    quantity = audited(run(0.7), run(0.7), policy=rule(reference="old")).row("acc_delta")
    assert (quantity["scale"], quantity["better"]) == (0.8, "lower")
    assert quantity["arms"]["conclusion"] == "new scores lower than old in both runs"


def test_a_record_may_state_the_arms_of_a_delta():
    stated = {"gap": {"delta_of": ["new_ms", "old_ms"]}}
    runs = [
        record({"old_ms": 1000, "new_ms": 1000 + gap, "gap": gap}, quantities=stated)
        for gap in (2, 5)
    ]
    assert audited(*runs).row("gap")["pass"]
    assert not audited(*(run["results"] for run in runs)).row("gap")["pass"]


def test_retries_are_a_finding_and_the_schedule_is_not_a_context_difference():
    retried = {"seed": 2, "retries": [{"measurement": "m", "reason": "lost its last line"}]}
    verdict = audited(record({"x": 1}, schedule={"seed": 1}), record({"x": 1}, schedule=retried))
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["retried"])
