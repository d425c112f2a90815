"""gate --history, and the marks that change it."""

import statistics
from pathlib import Path

import pytest

from histories import STORE, add, day, gated, mark, noisy, store, table
from support import judge, refusal, reproaudit, write

NIGHTS = noisy(100, 30)


def decision(results, *flags, **record):
    return gated(results, *flags, **record)["decision"]


def test_the_limit_that_is_shown_is_where_a_loss_starts_to_block():
    store({"tps": NIGHTS})
    verdict = gated({"tps": 99})
    row = verdict.row("tps")
    level, limit = row["values"][0], row["history"]["limit"]
    assert (verdict["decision"], verdict["strength"]) == ("pass", "observed")
    assert level == pytest.approx(statistics.median(NIGHTS[-10:]))
    assert 0.03 < limit < 0.07
    assert decision({"tps": level * (1 - limit) + 0.01}) == "pass"
    assert decision({"tps": level * (1 - limit) - 0.01}) == "regression"
    assert decision({"tps": 150}) == "pass"
    assert f"{100 * limit:.2g}%" in reproaudit("gate", "--history", STORE, "head.json").stdout


def test_with_a_tolerance_written_a_loss_within_the_noise_is_a_gap():
    store({"tps": noisy(100, 30, 0.03)})
    assert decision({"tps": 95}) == "pass"
    assert decision({"tps": 95}, "--tolerance", "2%") == "capability_gap"
    rule = write("p.json", {"rules": [{"match": "tps", "tolerance": "2%"}]})
    assert decision({"tps": 95}, "--policy", rule) == "capability_gap"
    assert decision({"tps": 70}, "--tolerance", "2%") == "regression"
    assert decision({"tps": 70}, "--tolerance", "40%") == "pass"


@pytest.mark.parametrize("count", [0, 1, 9])
@pytest.mark.parametrize("value", [100, 10])
def test_too_short_a_history_never_passes_and_says_so(count, value):
    Path(STORE).mkdir()
    if count:
        store({"tps": NIGHTS[:count]})
    verdict = gated({"tps": value})
    assert verdict["decision"] == "capability_gap"
    assert "too short" in verdict["reason"]


def test_a_head_is_judged_only_against_its_own_hardware():
    values = [v * (1 + i % 2) for i, v in enumerate(noisy(100, 140))]
    for i in range(0, 140, 70):
        store({"tps": values[i : i + 70]}, i, gpu=["A", "B"] * 35)
    verdict = gated({"tps": 150}, "--context", "gpu=B")
    assert (verdict["decision"], verdict.row("tps")["history"]["runs"]) == ("regression", 50)
    assert decision({"tps": 150}, "--context", "gpu=A") == "pass"
    assert decision({"tps": 150}, machine={"gpu": "B"}) == "regression"
    other = gated({"tps": 150}, "--context", "gpu=C")
    assert (other["decision"], "gpu" in other["reason"]) == ("capability_gap", True)


def test_a_quantity_that_is_seldom_measured_is_found_in_older_runs():
    seldom = [v if i % 10 == 0 else None for i, v in enumerate(noisy(100, 150))]
    store({"tps": noisy(100, 150), "weekly_tps": seldom})
    row = gated({"tps": 100, "weekly_tps": 80}).row("weekly_tps")
    assert (row["outcome"], row["history"]["runs"]) == ("regression", 15)
    assert gated({"tps": 100}).codes == ["not_measured"]


def test_missing_evidence_never_passes():
    store({"tps": NIGHTS, "ttft_ms": NIGHTS})
    assert "lacks ttft_ms" in gated({"tps": 100})["reason"]
    for head in ({"tps": 100}, {"tps": 100, "ttft_ms": None}, {"tps": 100, "ttft_ms": -1}):
        assert decision(head) == "incomplete"
    assert decision({"tps": 100, "ttft_ms": 100}, status="failed") == "incomplete"
    assert decision({"other": 1}) == "incomplete"
    assert decision({"tps": 100}, "--shared") == "pass"


def test_a_new_quantity_is_listed_and_a_removed_one_can_be_accepted():
    store({"tps": NIGHTS, "ttft_ms": NIGHTS})
    assert gated({"tps": 100, "ttft_ms": 100, "new_ms": 1}).codes == ["new_quantity"]
    store({"tps": [100]}, 30)
    assert decision({"tps": 101}) == "incomplete"
    mark("accept", "latest")
    assert decision({"tps": 101}) == "pass"


def test_jobs_with_different_quantities_can_share_a_store():
    store({"tps": [100, None] * 15, "accuracy": [None, 0.5] * 15})
    assert (gated({"tps": 100}).codes, decision({"accuracy": 0.4})) == ([], "regression")


def test_a_deterministic_quantity_is_held_to_its_tolerance():
    store({"ppl": [9.5] * 10})
    assert decision({"ppl": 9.5}) == decision({"ppl": 9.6}) == "pass"
    verdict = gated({"ppl": 9.8})
    assert verdict["decision"] == "regression"
    assert "Rerun" not in verdict["next_step"]
    exact = write("p.json", {"rules": [{"match": "ppl", "exact": True}]})
    assert decision({"ppl": 9.6}, "--policy", exact) == "regression"


def test_with_no_known_direction_a_change_either_way_counts():
    store({"wobble": NIGHTS})
    assert decision({"wobble": 120}) == decision({"wobble": 80}) == "regression"
    assert decision({"wobble": 120}, "--better", "wobble=higher") == "pass"


def test_a_loss_blocks_until_it_is_accepted():
    store({"tps": NIGHTS, "other_tps": NIGHTS[::-1]})
    first = gated({"tps": 80, "other_tps": 100})
    assert first.row("tps")["history"]["rerun_would_help"]
    assert "Rerun to confirm" in first["next_step"]
    for night in range(30, 35):
        store({"tps": [80 + night / 100], "other_tps": [100]}, night)
        verdict = gated({"tps": 80, "other_tps": 100})
        assert verdict["decision"] == "capability_gap"
        assert "since n30" in verdict.finding("inherited_loss")["message"]
    path = mark("accept", "n30", "--reason", "a safer kernel").split("delete ")[1].strip()
    assert gated({"tps": 80, "other_tps": 100}).codes == []
    assert decision({"tps": 72, "other_tps": 100}) == "regression"
    Path(path).unlink()
    assert decision({"tps": 80, "other_tps": 100}) == "capability_gap"


def test_accepting_one_run_keeps_the_noise_and_the_other_quantities():
    store({"tps": [*NIGHTS, 80], "other_tps": [*NIGHTS, 80]})
    mark("accept", "latest", "--only", "tps")
    verdict = gated({"tps": 79, "other_tps": 79})
    assert [row["outcome"] for row in verdict["quantities"]] == ["capability_gap", "pass"]
    assert verdict.row("tps")["history"]["limit"] < 0.1


def test_a_stored_head_does_not_vouch_for_itself_until_it_is_accepted():
    store({"tps": NIGHTS})
    add(write("head.json", {"results": {"tps": 80}}), "--id", "slow")
    verdict = gated({"tps": 80})
    assert (verdict["decision"], verdict.codes) == ("regression", ["head_is_stored"])
    mark("accept", "slow")
    assert decision({"tps": 80}) == "pass"


@pytest.mark.parametrize(("nights", "value"), [(5, 95), (8, 80)])
def test_a_loss_that_became_the_level_is_still_named(nights, value):
    store({"tps": NIGHTS + noisy(80, nights)})
    verdict = gated({"tps": value})
    assert verdict["decision"] == "pass"
    assert "from run n30" in verdict.finding("level_got_worse")["message"]


def test_bad_nights_widen_the_limit_until_they_are_excluded():
    store({"tps": [*NIGHTS[:20], 60, 61, *NIGHTS[20:]]})
    verdict = gated({"tps": 85})
    assert (verdict["decision"], "read the findings" in verdict["next_step"]) == ("pass", True)
    assert "n20 and n21" in verdict.finding("limits_from_few_runs")["message"]
    mark("exclude", "n20")
    mark("exclude", "n21")
    assert decision({"tps": 85}) == "regression"


def test_a_run_that_scored_zero_does_not_blind_the_gate():
    store({"accuracy": [*noisy(0.9, 20, 0.005), 0, *noisy(0.9, 8, 0.005), 0]})
    assert decision({"accuracy": 0.8}) == decision({"accuracy": 0}, id="x") == "regression"


def test_a_loss_in_one_of_two_quantities_that_share_their_noise_is_caught():
    machine = noisy(100, 40, 0.05)
    own = zip(machine, noisy(1, 40, 0.002, seed=2), strict=True)
    store({"a_ms": machine, "b_ms": [m * o for m, o in own]})
    level = statistics.median(machine[-10:])
    assert decision({"a_ms": level * 1.1, "b_ms": level * 1.1}) == "pass"
    result = gated({"a_ms": level * 1.1, "b_ms": level}).row("a_ms")["history"]
    assert (result["caught_by"], result["partner"]) == ("partner", "b_ms")


def test_a_loss_that_all_quantities_share_is_caught_within_their_limits():
    store({f"q{k}_ms": noisy(100, 40, 0.03, seed=k) for k in range(40)})
    verdict = gated({f"q{k}_ms": 107 for k in range(40)})
    assert {row["history"].get("caught_by") for row in verdict["quantities"]} - {None} == {
        "shared_loss"
    }


@pytest.mark.repetitive
def test_unchanged_runs_are_seldom_blocked():
    series = {f"q{k}_ms": noisy(100, 150, 0.02, seed=k) for k in range(50)}
    store({name: values[:50] for name, values in series.items()})
    heads = ({name: values[i] for name, values in series.items()} for i in range(50, 150))
    assert sum(decision(head) != "pass" for head in heads) <= 2


def test_a_head_in_another_unit_is_converted_or_refused():
    store({"load": NIGHTS}, unit="ms", better="lower")
    for value, unit, expected in [
        (0.1, "s", "pass"),
        (0.2, "s", "regression"),
        (1, "J", "incomparable"),
    ]:
        head = table({"load": [value]}, 30, "head.csv", unit=unit, better="lower")
        assert judge("gate", "--history", STORE, head)["decision"] == expected


@pytest.mark.parametrize("form", ["text", "md", "html", "csv", "junit"])
def test_every_format_names_the_regression(form):
    store({"tg_tps": NIGHTS})
    head = write("head.json", {"results": {"tg_tps": 50}})
    result = reproaudit("gate", "--history", STORE, head, "--format", form)
    assert (result.returncode, "tg_tps" in result.stdout.replace("\\", "")) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gate", "--history", STORE, "nights.csv"], "holds 30 runs"),
        (["gate", "--history", STORE, "a", "b"], "needs one run"),
        (["gate", "--history", "typo", "nights.csv"], "typo: there is no such folder"),
        (["gate", "--history", STORE, "a", "--bundle", "b"], "--bundle needs a base run"),
        (["gate", "a", "b", "--context", "x=y"], "--context needs --history"),
        (["history", "accept", STORE, "n99"], 'has no run "n99"'),
        (["history", "exclude", STORE, "n1", "--only", "tp"], "matches no stored quantity"),
        (["history", "accept", STORE], "needs a store, and the id"),
    ],
)
def test_bad_usage_is_explained(arguments, cause):
    store({"tps": NIGHTS})
    assert cause in refusal(*arguments)


def test_an_id_that_several_runs_have_needs_a_date():
    for hour in ("02", "09"):
        add(write("night.json", {"results": {"tps": 1}}), "--date", f"{day(0)} {hour}:00")
    assert "--date" in refusal("history", "exclude", STORE, "night.json")
    assert len(mark("exclude", "night.json", "--date", f"{day(0)}T02").splitlines()) == 1
    assert len(mark("accept", "night.json", "--date", day(0)).splitlines()) == 2


def test_a_damaged_mark_is_named():
    store({"tps": NIGHTS})
    path = Path(mark("exclude", "n3").split("delete ")[1].strip())
    path.write_text("{")
    verdict = gated({"tps": 100})
    assert (verdict["decision"], path.name in verdict["reason"]) == ("incomplete", True)


def test_a_model_that_is_seldom_run_is_not_judged_against_another():
    models = ["small" if night % 70 == 0 else "large" for night in range(760)]
    values = [v * (3 if m == "small" else 1) for v, m in zip(noisy(100, 760), models, strict=True)]
    store({"tps": values}, model=models)
    assert decision({"tps": 150}, "--context", "model=small") == "regression"


def test_a_large_matrix_of_settings_is_kept_apart():
    threads = list(range(1, 61)) * 11
    store({"tps": [v * t for v, t in zip(noisy(1, 660), threads, strict=True)]}, threads=threads)
    assert decision({"tps": 1}, "--context", "threads=1") == "pass"
    assert decision({"tps": 50}, "--context", "threads=59") == "regression"


def test_a_night_of_failed_requests_is_not_learned_as_noise():
    failed = [60 if night == 20 else 0 for night in range(30)]
    tps = [v / 2 if count else v for v, count in zip(NIGHTS, failed, strict=True)]
    store({"tps": tps, "failed_requests": failed})
    verdict = gated({"tps": 60, "failed_requests": 0})
    assert verdict["decision"] == "regression"
    assert "n20" in verdict.finding("failed_runs")["message"]


@pytest.mark.parametrize(("nights", "code"), [(9, "missing_quantity"), (10, "not_measured")])
def test_a_benchmark_that_stays_broken_is_expected_for_ten_nights(nights, code):
    store({"a_ms": noisy(5, 20 + nights), "b_ms": noisy(5, 20) + ["n/a"] * nights})
    assert gated({"a_ms": 5}).codes == [code]


def test_accepting_one_job_does_not_retire_the_quantities_of_another():
    store({"b1_ms": [5, None] * 15, "b2_ms": [5, None] * 15, "a_ms": [None, 5] * 15})
    mark("accept", "latest")
    assert decision({"b1_ms": 5}) == "incomplete"


def test_a_small_inherited_loss_passes_with_a_note_only_in_a_timing():
    store({"tps": [*noisy(100, 30, 0.004), 95], "accuracy": [*noisy(0.9, 30, 0.004), 0.855]})
    verdict = gated({"tps": 95.1, "accuracy": 0.856})
    assert [row["outcome"] for row in verdict["quantities"]] == ["capability_gap", "pass"]
    assert verdict.codes == ["inherited_loss"] * 2


def test_a_head_that_was_stored_twice_or_in_part_does_not_vouch_for_itself():
    store({"tps": noisy(100, 30, 0.004)})
    for name in ("first", "second"):
        add(write("head.json", {"results": {"tps": 95, "junk": 1}}), "--only", "tps", "--id", name)
    assert decision({"tps": 95, "junk": 1}, "--only", "tps") == "regression"


def test_an_old_run_is_judged_against_the_runs_before_it():
    store({"tps": NIGHTS + noisy(50, 90)})
    head = table({"tps": noisy(50, 1)}, 30, "head.csv")
    assert judge("gate", "--history", STORE, head)["decision"] == "regression"
    assert "head_is_older" in gated({"tps": 50}, started_at="2026-02-01T12:00:00Z").codes


def test_a_score_of_zero_never_passes_however_often_runs_break():
    store({"accuracy": [0 if night % 4 == 1 else 0.9 for night in range(31)]})
    assert decision({"accuracy": 0}) == "regression"


def test_a_changing_clock_is_not_other_hardware():
    for night, value in enumerate(NIGHTS[:10]):
        record = {"results": {"tps": value}, "machine": {"cpu": {"hz_actual": 2e9 + night}}}
        add(write("night.json", record), "--date", day(night))
    assert decision({"tps": 100}, machine={"cpu": {"hz_actual": 3e9}}) == "pass"


def test_a_head_with_other_names_is_told_so():
    store({"tps": NIGHTS}, ctx=512)
    assert "any of the head's quantities" in gated({"speed": 1})["reason"]
