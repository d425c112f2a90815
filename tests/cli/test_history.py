"""history: the steps, drifts and excursions that it finds, and its pages."""

import statistics
from pathlib import Path

import pytest

from histories import STORE, add, day, history, mark, noisy, store
from support import reproaudit, shared, write
from terminal import at_terminal


def runs_of(changes):
    return [change["run"] for change in changes]


def test_a_step_has_its_run_size_direction_and_context():
    values = noisy(100, 20) + noisy(75, 10, seed=2)
    commits = [f"abcdef{i:04}" for i in range(30)]
    series = {"tg_tps": values, "ttft_ms": values, "steady_ms": noisy(5, 30)}
    store(series, commit=commits, driver=["550"] * 20 + ["560"] * 10)
    report = history()
    (step,) = report.row("tg_tps")["steps"]
    expected = statistics.median(values[20:]) / statistics.median(values[:20]) - 1
    assert (step["run"], step["previous_run"], step["date"][:10]) == ("n20", "n19", day(20))
    assert (step["rel_change"], step["direction"]) == (pytest.approx(expected, 1e-5), "worse")
    assert report.row("ttft_ms")["steps"][0]["direction"] == "better"
    assert [row["name"] for row in report["quantities"]] == ["tg_tps", "ttft_ms", "steady_ms"]
    (event,) = report["events"]
    assert event["quantities"] == ["tg_tps", "ttft_ms"]
    page = reproaudit("history", STORE).stdout
    assert "commit abcdef0019..abcdef0020; driver 550 to 560" in page


@pytest.mark.repetitive
def test_noise_seldom_gives_a_step_and_a_step_of_three_sd_is_found():
    series = {f"flat{k}": noisy(100, 100, seed=k) for k in range(300)}
    for k in range(300):
        series[f"step{k}"] = noisy(100, 60, seed=1000 + k) + noisy(103, 40, seed=2000 + k)
    store(series)
    rows = history()["quantities"]
    assert sum(bool(r["steps"] or r["drifts"]) for r in rows if r["name"].startswith("flat")) <= 3
    near = {f"n{i}" for i in range(58, 63)}
    assert sum(bool(near & set(runs_of(r["steps"]))) for r in rows if "step" in r["name"]) >= 285


def test_outliers_and_broken_runs_are_excursions_and_no_steps():
    values = noisy(100, 60)
    values[10] = 0
    values[30:33] = [80, 81, 79]
    values[58:] = [70, 70]
    store({"tps": values})
    row = history().row("tps")
    assert row["steps"] == []
    found = [(e["run"], e["runs"], e.get("ongoing", False)) for e in row["excursions"]]
    assert found == [("n10", 1, False), ("n30", 3, False), ("n58", 2, True)]
    assert "may yet prove to be an excursion" in reproaudit("history", STORE).stdout


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rate", [0.001, 0.002, 0.01])
def test_a_slow_drift_is_no_staircase(rate, seed):
    store({"time_ms": [v * (1 + rate) ** i for i, v in enumerate(noisy(100, 100, seed=seed))]})
    row = history().row("time_ms")
    (drift,) = row["drifts"]
    assert (row["steps"], drift["direction"]) == ([], "worse")
    assert drift["rel_change"] == pytest.approx((1 + rate) ** (drift["runs"] - 1) - 1, rel=0.25)
    assert drift["runs"] >= 70


def test_a_step_within_a_drift_is_still_a_step():
    values = [v * 1.002**i * (1.3 if i >= 50 else 1) for i, v in enumerate(noisy(100, 100))]
    store({"time_ms": values})
    row = history().row("time_ms")
    assert (runs_of(row["steps"]), len(row["drifts"])) == (["n50"], 2)


def test_a_return_to_a_level_that_was_visited_briefly_is_a_step():
    levels = [100] * 15 + [120] * 4 + [50] + [100] * 10 + [120] * 8
    store({"tps": [level * v for level, v in zip(levels, noisy(1, 38, 0.005), strict=True)]})
    assert runs_of(history().row("tps")["steps"]) == ["n30"]


@pytest.mark.parametrize(
    ("before", "after", "change"), [(176, 177, 1 / 176), (0, 3, None), (3, 0, -1), (-2, -1, 0.5)]
)
def test_a_step_without_noise_is_found_whatever_its_size_or_sign(before, after, change):
    store({"wobble": [before] * 10 + [after] * 10})
    (step,) = history().row("wobble")["steps"]
    assert (step["run"], step["direction"]) == ("n10", "changed")
    assert step["rel_change"] == (change and pytest.approx(change, 1e-5))


def test_series_may_appear_vanish_and_have_holes():
    holes = [v if i % 2 else None for i, v in enumerate(noisy(10, 20) + noisy(20, 20))]
    store({"old_ms": noisy(5, 15), "new_ms": [None] * 35 + noisy(5, 5), "holes_ms": holes})
    report = history()
    (step,) = report.row("holes_ms")["steps"]
    assert (step["run"], step["previous_run"]) == ("n21", "n19")
    assert (report.row("old_ms")["ended"], report.row("new_ms")["ended"]) == (True, False)
    assert "new_ms" in report.finding("short_history")["message"]


def test_failure_markers_are_holes():
    store({"ttft_ms": [*noisy(10, 12), -1, "n/a", *noisy(10, 3)]})
    row = history().row("ttft_ms")
    assert (row["count"], row["excursions"]) == (15, [])


@pytest.mark.parametrize("field", ["gpu", "ctx"])
def test_other_hardware_or_workload_forms_its_own_series(field):
    store({"tps": noisy(100, 15) + noisy(50, 15)}, **{field: [1024] * 15 + [2048] * 15})
    report = history()
    assert [(row["setup"], row["steps"]) for row in report["quantities"]] == [(1, []), (2, [])]
    assert field in report.finding("several_setups")["message"]
    assert runs_of(history("--may-differ", field).row("tps")["steps"]) == ["n15"]


def test_models_that_take_turns_form_their_own_series():
    values = [v * (1 + i % 2) for i, v in enumerate(noisy(100, 30))]
    store({"tps": values}, model=["small", "large"] * 15)
    assert sorted(round(row["level"], -1) for row in history()["quantities"]) == [100, 200]


def test_a_new_model_is_a_change_within_the_series():
    store({"tps": noisy(100, 15) + noisy(50, 15)}, model=["small"] * 15 + ["large"] * 15)
    (event,) = history()["events"]
    assert event["context_changes"] == [
        {"field": "settings.model", "before": "small", "after": "large"}
    ]


def test_a_series_goes_on_when_its_table_gains_a_row_or_the_gpu_is_first_recorded():
    for i, value in enumerate(noisy(100, 12)):
        rows = [{"n_depth": 0, "tps": value}] + [{"n_depth": 512, "tps": 50}] * (i > 5)
        flags = ["--context", "gpu=H100"] * (i > 8)
        add(write("r.json", rows), "--date", day(i), *flags)
    counts = {row["name"]: row["count"] for row in history()["quantities"]}
    assert counts == {"tps[n_depth=0]": 12, "tps[n_depth=512]": 6}


def test_marks_show_in_the_report():
    store({"tps": [*noisy(100, 5), 60, *noisy(100, 9), *noisy(80, 10)]})
    assert "Worse now" in reproaudit("history", STORE).stdout
    mark("accept", "n15")
    mark("exclude", "n5")
    report = history()
    assert (report.row("tps")["steps"][0]["accepted"], report.row("tps")["excursions"]) == (
        True,
        [],
    )
    assert "n5" in report.finding("excluded_runs")["message"]
    assert "Worse now" not in reproaudit("history", STORE).stdout


def test_the_page_has_a_chart_for_each_series_worst_first_and_names_stay_text():
    levels = {"mild_ms": 110, "<script>_ms": 100, "severe_ms": 200}
    store({name: noisy(100, 15) + noisy(level, 15) for name, level in levels.items()})
    assert reproaudit("history", STORE, "-o", f"{STORE}/index.html").returncode == 0
    charts = Path(STORE, "index.html").read_text().split("Series, worst first")[1]
    assert charts.count("<figure>") == 3
    assert charts.index("severe_ms") < charts.index("mild_ms") < charts.index("&lt;script&gt;_ms")


def test_extreme_values_give_valid_reports():
    store({"wobble": [1e308, -1e308] * 6 + [5e-324] * 12, "time_ms": [1e-300] * 12 + [1e308] * 12})
    assert runs_of(history().row("time_ms")["steps"]) == ["n12"]
    charts = reproaudit("history", STORE, "--format", "html").stdout.split("worst first")[1]
    assert "nan" not in charts


def test_a_real_history_fits_a_screen_or_two_and_gives_the_same_bytes_twice():
    add(shared("history/atom-serving.csv"))
    screen = at_terminal("history", STORE)
    assert screen.width <= 100
    assert len(screen.lines) <= 45
    assert len({reproaudit("history", STORE, "--format", "html").stdout for _ in range(2)}) == 1
