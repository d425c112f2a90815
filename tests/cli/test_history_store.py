"""history add: what it reads, and what becomes of a store when things go wrong."""

import csv
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from histories import STORE, add, day, gated, history, mark, noisy, store, table
from support import BINARY, FIXTURES, files_limited_to, folder, refusal, reproaudit, shared, write


def stored_files():
    return {path.name: path.read_bytes() for path in Path(STORE).iterdir()}


def ids():
    return [run["run"] for run in history()["runs"]]


def values(name):
    lines = reproaudit("history", STORE, "--format", "csv").stdout.splitlines()
    return [float(row["value"]) for row in csv.DictReader(lines) if row["name"] == name]


def test_adding_again_changes_nothing():
    undated = write("night.json", {"results": {"tps": 5}})
    add(table({"tps": noisy(100, 5)}), undated)
    before = stored_files()
    assert len(before) == 6
    assert "6 runs were there already" in add("nights.csv", undated).stdout
    assert stored_files() == before


def test_a_stored_file_is_a_record_that_gate_reads():
    store({"tg_tps": [100, 50]})
    assert reproaudit("gate", *sorted(Path(STORE).iterdir())).returncode == 1


def test_runs_are_in_order_of_date_and_then_of_adding():
    for name, date in [("z", "2026-01-02"), ("a", "2026-01-02"), ("m", "2026-01-02T01:00+05:00")]:
        add(write("r.json", {"results": {"tps": 1}}), "--id", name, "--date", date)
    add(*(write(f"{name}.json", {"results": {"tps": 1}}) for name in "yb"))
    assert ids() == ["m", "z", "a", "y.json", "b.json"]


@pytest.mark.parametrize("path", ["2025-03-04/r.json", "bench-20250304.json"])
def test_a_date_in_the_path_dates_an_undated_run(path):
    folder("nights", {path: {"results": {"tps": 1}}})
    add(Path("nights", path))
    assert history()["runs"][0]["date"] == "2025-03-04T00:00:00Z"


def test_ids_stay_text():
    names = ["0896e26", "0012345", "../../up", "<b>|x"]
    rows = "".join(f"{name},{day(i)},tps,{i + 1}\n" for i, name in enumerate(names))
    add(write("t.csv", "run,date,name,value\n" + rows))
    assert ids() == names
    assert len(stored_files()) == 4


def test_a_rerun_of_a_commit_is_another_run_but_a_later_row_is_not():
    rows = ["c,2026-01-01T01:00Z,a,1", "c,2026-01-01T01:05Z,b,2", "c,2026-01-02,a,3"]
    add(write("t.csv", "\n".join(["run,date,name,value", *rows, "c,2026-01-02,a,5"])))
    assert (ids(), values("a"), values("b")) == (["c", "c"], [1, 4], [2])


def test_a_column_that_tells_rows_apart_is_in_the_names():
    rows = "".join(f"r,2026-01-01,tps,{v},{m},0.{v}\n" for m, v in [("big", 1), ("small", 9)])
    result = add(write("t.csv", "run,date,name,value,model,stddev\n" + rows))
    assert (values("tps[model=big]"), values("tps[model=small]")) == ([1], [9])
    assert "stddev was left out" in result.stderr


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,03/04/2026,tps,1,", "line 3: date: expected a date such as 2026-03-28 or 2026-03-28T"),
        ("b,2026-01-02,tps,fast,", "line 3: tps: expected a number"),
        ("b,2026-01-02,tps,1,sideways", "line 3: better: expected higher or lower"),
        (",2026-01-02,tps,1,", "line 3: the row has no run"),
        ("b,2026-01-02,,1,", "line 3: the result has no name"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(row, cause):
    path = write("t.csv", f"run,date,name,value,better\na,2026-01-01,tps,1,\n{row}\n")
    assert f"t.csv: {cause}" in refusal("history", "add", STORE, path)
    assert not Path(STORE).exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", STORE], "needs a store and a run"),
        (["add", "nights.csv", "nights.csv"], "the store is a folder"),
        (["add", STORE, "nights.csv", "--id", "x"], "--id names one run, and there are 2"),
        (["add", STORE, "nights.csv", "--date", "2026-01-01"], "a file of many runs"),
        (["add", STORE, "nights.csv", "--date", "today"], "--date takes a date"),
        (["add", STORE, "nights.csv", "--context", "gpu"], "KEY=VALUE"),
        (["add", STORE, "nights.csv", "--only", "nothing"], "nothing"),
        (["add", STORE, "."], "would become a part of that run"),
        ([STORE], "there is no such folder"),
        (["."], "has no stored run"),
        ([], "needs one store"),
    ],
)
def test_bad_usage_is_explained(arguments, cause):
    table({"tps": [1, 2]})
    assert cause in refusal("history", *arguments)


def action_data(**suites):
    def entry(number, tool, benches):
        commit = {"id": f"{number:07}" + "f" * 33, "author": {"email": "someone@example.org"}}
        return {"commit": commit, "date": 86400000 * number, "tool": tool, "benches": benches}

    entries = {
        name: [entry(number, tool, benches) for number, benches in enumerate(runs)]
        for name, (tool, runs) in suites.items()
    }
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": entries}, indent=2)


def test_a_user_of_github_action_benchmark_moves_over_with_one_command():
    runs = [[{"name": "fib", "value": v, "unit": "ns/op"}] for v in noisy(2000, 10)]
    runs += [[{"name": "fib", "value": v, "unit": "us/op"}] for v in noisy(3, 10)]
    add(write("data.js", action_data(Bench=("go", runs))))
    report = history()
    (step,) = report.row("fib")["steps"]
    assert (step["run"], step["direction"]) == ("0000010", "worse")
    assert step["rel_change"] == pytest.approx(0.5, abs=0.02)
    assert "commit 0000009fff..0000010fff" in reproaudit("history", STORE).stdout
    assert not any(b"example.org" in content for content in stored_files().values())
    for value, code in [(3, 0), (4, 1)]:
        head = write("out.json", [{"name": "fib", "value": value, "unit": "us/op", "range": "± 1"}])
        assert reproaudit("gate", "--history", STORE, head).returncode == code


def test_a_head_that_fits_two_suites_needs_its_context():
    suites = {
        name: ("customSmallerIsBetter", [[{"name": "t", "value": v}] for v in noisy(level, 12)])
        for name, level in [("Linux", 10), ("Windows", 20)]
    }
    add(write("data.js", action_data(**suites)))
    assert "workload.suite" in gated({"t": 15}).finding("short_history")["message"]
    assert gated({"t": 15}, "--context", "workload.suite=Linux")["decision"] == "regression"
    assert gated({"t": 15}, "--context", "workload.suite=Windows")["decision"] == "pass"


def test_a_real_data_js_gives_its_own_values():
    path = shared("history/data.js")
    (entries,) = json.loads(path.read_text().split("=", 1)[1])["entries"].values()
    add(path)
    name = entries[0]["benches"][0]["name"]
    assert values(name) == [b["value"] for e in entries for b in e["benches"] if b["name"] == name]


def test_a_producers_file_and_standard_input_are_stored():
    path = next((FIXTURES / "producers").rglob("*llama-bench*.json"))
    add(path, "--id", "file")
    result = reproaudit("history", "add", STORE, "-", stdin=path.read_text())
    assert result.returncode == 0
    assert {row["count"] for row in history()["quantities"]} == {2}


def test_the_choice_of_quantities_and_directions_is_stored():
    add(table({"wobble": [1, 2], "other": [None, 3]}), "--only", "wob*", "--better", "wob*=lower")
    assert [(row["name"], row["better"]) for row in history()["quantities"]] == [
        ("wobble", "lower")
    ]


def test_secrets_are_not_stored():
    add(write("r.json", {"results": {"tps": 1}, "settings": {"api_key": "q8Zr7Lm2Xv9Tn4Bc"}}))
    assert not any(b"q8Zr7Lm2Xv9Tn4Bc" in content for content in stored_files().values())


def test_jobs_that_add_at_once_lose_nothing_and_repeat_nothing():
    undated = write("night.json", {"results": {"tps": 5}})
    paths = [table({"tps": noisy(100, 30)[i:]}, i, f"{i}.csv") for i in range(0, 30, 5)]
    jobs = [subprocess.Popen([BINARY, "history", "add", STORE, path, undated]) for path in paths]
    assert [job.wait() for job in jobs] == [0] * 6
    assert len(stored_files()) == 31
    assert ids() == [*(f"n{i}" for i in range(30)), "night.json"]


def test_a_store_survives_a_kill_during_an_add():
    path = table({f"q{k}": noisy(100, 300, seed=k) for k in range(60)})
    job = subprocess.Popen([BINARY, "history", "add", STORE, path])
    while job.poll() is None and len(list(Path().glob(f"{STORE}/*.json"))) < 3:
        time.sleep(0.001)
    job.send_signal(signal.SIGKILL)
    job.wait()
    report = history()
    assert {row["count"] for row in report["quantities"]} == {len(report["runs"])}
    write(Path(STORE, f"20300101T000000Z-0_x_{'0' * 16}.json.A1B2C3"), '{"schema"')
    add(path)
    assert len(stored_files()) == len(ids()) == 300


def test_a_full_disk_leaves_no_partial_run():
    path = table({f"q{k}": [1] for k in range(200)})
    assert "cannot write" in refusal("history", "add", STORE, path, **files_limited_to(500))
    assert stored_files() == {}


@pytest.mark.parametrize("content", [b"", b'{"schema": "reproaudit.run/1", "res', b"\0\0", b"{}"])
def test_a_damaged_file_is_named_and_never_passes_until_it_is_added_again(content):
    store({"tps": noisy(100, 20)})
    damaged = sorted(Path(STORE).iterdir())[7]
    damaged.write_bytes(content)
    report = history(exit_code=4)
    assert damaged.name in report.finding("damaged_file")["message"]
    assert report.row("tps")["count"] == 19
    verdict = gated({"tps": 100})
    assert (verdict["decision"], damaged.name in verdict["reason"]) == ("incomplete", True)
    add("nights.csv")
    assert gated({"tps": 100})["decision"] == "pass"


def test_a_dated_record_can_be_copied_in_and_other_files_are_listed():
    store({"tps": [1, 3]})
    record = {"schema": "reproaudit.run/1", "results": {"tps": 2}}
    folder(STORE, {"a.json": record | {"started_at": "2026-01-01T12:00:00Z"}, "b.json": record})
    write(Path(STORE, "README.md"), "Our runs.")
    assert values("tps") == [1, 2, 3]
    assert "b.json" in history().finding("not_stored")["message"]


def test_a_table_that_gained_a_quantity_holds_the_same_runs():
    store({"tps": noisy(100, 6)})
    mark("exclude", "n2")
    store({"tps": noisy(100, 6), "ttft_ms": noisy(5, 6)})
    assert ids() == ["n0", "n1", "n3", "n4", "n5"]


def test_names_that_differ_only_in_case_get_a_note():
    assert '"TPS" and "tps"' in add(table({"tps": [1, None], "TPS": [None, 1]})).stderr
