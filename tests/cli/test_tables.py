"""Free-form tables and JSON: which columns identify a row, and which are results."""

import csv
import itertools
import json
import statistics

import pytest

from producers import as_lines, flat, launches, read, reasons
from support import audit, imported, refusal, shared, write

SWEEP = [
    {"model": "a", "threads": 4, "rep": 1, "tg_tps": 50.5},
    {"model": "a", "threads": 4, "rep": 2, "tg_tps": 51.5},
    {"model": "a", "threads": 8, "rep": 1, "tg_tps": 80.25},
]
SWEEP_RESULTS = {"tg_tps[threads=4]": 51, "tg_tps[threads=8]": 80.25}


def as_csv(records):
    rows = [records[0].keys(), *(record.values() for record in records)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_markdown(records):
    header, *rows = as_csv(records).replace(",", " | ").splitlines()
    return "".join(f"| {row} |\n" for row in [header, "--- | --: | --: | --:", *rows])


@pytest.mark.parametrize(
    "render", [as_csv, as_markdown, as_lines, json.dumps, lambda rows: {"results": rows}]
)
def test_settings_identify_rows_and_repeats_are_launches(render):
    record = read(render(SWEEP))
    assert record["results"] == SWEEP_RESULTS
    assert launches(record, "tg_tps[threads=4]") == [50.5, 51.5]
    assert record["settings"] == {"model": "a"}


def test_the_order_of_rows_changes_nothing():
    rows = [{"name": name, "ms": ms} for name, ms in zip("aaab", (0.1, 0.7, 1e9, 3), strict=True)]
    records = [read(as_csv(list(order))) for order in itertools.permutations(rows)]
    for record in records:
        assert record["results"] == records[0]["results"]
        assert record["rounds"] == records[0]["rounds"]


def test_a_run_with_an_extra_row_still_aligns_with_the_other_run():
    verdict = audit(write("1.csv", as_csv(SWEEP[:2])), write("2.csv", as_csv(SWEEP)))
    assert verdict.row("tg_tps[threads=4]")["values"] == [51, 51]


def test_a_long_table_names_its_quantities():
    record = read(
        "model,metric,value,stddev,unit\n"
        "a,decode,50.5,1.5,tok/s\na,first,12,2,ms\nb,decode,40.5,1,tok/s\n"
    )
    assert record["results"] == {
        "decode[model=a]": 50.5,
        "first[model=a]": 12,
        "decode[model=b]": 40.5,
    }
    described = record["quantities"]["decode[model=a]"]
    assert described.items() >= {"stddev": 1.5, "unit": "tok/s", "kind": "throughput"}.items()


def test_a_list_of_keys_and_values_may_contain_settings():
    record = read("key,value\nmodel,llama\nthreads,4\nppl,9.5\n")
    assert record["results"] == {"ppl": 9.5}
    assert record["settings"].keys() == {"model", "threads"}


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("", ["0", "1"]),
        ("timestamp", ["1778000000", "1778000060"]),
        ("time", ["1778000000123", "1778000060456"]),
        ("time", ["10:00:00", "10:01:00"]),
        ("date", ["46145", "46146"]),
        ("measured", ["03/05/2026", "04/05/2026"]),
        ("measured", ["3 May 2026 10:00", "4 May 2026 11:00"]),
        ("measured", ["Sun May  3 10:00:00 UTC 2026", "Mon May  4 10:00:00 UTC 2026"]),
        ("tps_ci95", ["0.5", "0.7"]),
    ],
)
def test_indices_and_times_are_neither_results_nor_labels(column, cells):
    record = read(f"{column},model,tps\n{cells[0]},a,10.5\n{cells[1]},a,11.5\n")
    assert record["results"] == {"tps": 11}


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("run", ["base", "head"]),
        ("version", ["1.1", "1.10"]),
        ("params", ["7B", "13B"]),
        ("label", ["007", "7"]),
        ("time_limit", ["30", "60"]),
    ],
)
def test_labels_that_resemble_indices_or_numbers_keep_rows_apart(column, cells):
    record = read(f"{column},tps\n{cells[0]},10.5\n{cells[1]},11.5\n")
    assert record["results"] == {
        f"tps[{column}={cells[0]}]": 10.5,
        f"tps[{column}={cells[1]}]": 11.5,
    }


def test_nested_settings_keep_rows_apart():
    record = read(as_lines([{"config": {"tile": tile}, "tps": tile + 0.5} for tile in (8, 16)]))
    assert record["results"] == {"tps[config.tile=8]": 8.5, "tps[config.tile=16]": 16.5}


@pytest.mark.parametrize("cells", [("8", "16"), ("0.1", "0.5"), ("true", "false")])
def test_a_column_that_could_be_a_setting_must_be_named(cells):
    path = write("sweep.csv", f"Tile Width,ms\n{cells[0]},10.125\n{cells[1]},20.125\n")
    message = refusal("import", path)
    assert 'line 3: rows with the same labels differ in "tile_width"' in message
    assert "--key" in message
    assert imported(path, "--key", "Tile Width")["results"] == {
        f"ms[tile_width={cells[0]}]": 10.125,
        f"ms[tile_width={cells[1]}]": 20.125,
    }
    assert imported(path, "--key", "none")["results"]["ms"] == 15.125
    assert "--key tyle: " in refusal("import", path, "--key", "tile_width,tyle")


def test_memory_in_powers_of_two_could_be_a_setting():
    assert "--key" in refusal("import", write("r.csv", "memory_gb,tps\n8,5.5\n16,9.5\n"))
    assert read("memory_gb,tps\n9,5.5\n15,9.5\n")["results"] == {"memory_gb": 12, "tps": 7.5}


def test_with_named_keys_free_text_is_ignored_but_settings_are_not():
    path = write("r.csv", "case,threads,answer,ms\nx,4,yes,1.5\nx,4,no,2.5\nx,8,maybe,4\n")
    assert imported(path, "--key", "case")["results"] == {"ms[threads=4]": 2, "ms[threads=8]": 4}


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "inf", "#DIV/0!", "failed"])
def test_a_repeat_that_lacks_a_value_never_passes(cell):
    path = write("r.csv", f"model,tps,ms\na,{cell},3.125\na,10.5,3.25\n")
    assert audit(path, write("copy.csv", path.read_text()))["decision"] == "incomplete"


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("exit_code", 0, 137),
        ("status", "ok", "timeout"),
        ("error", "", "out of memory"),
        ("errors", 0, 2),
        ("ok", True, False),
    ],
)
def test_a_record_that_reports_a_failure_never_passes(column, good, bad):
    def forms(value):
        row = {"tps": 10.5, column: value}
        return [row, {"results": {"tps": 10.5}, column: value}, as_csv([row]), as_lines([row] * 2)]

    for value, decision in [(good, "reproduced"), (bad, "incomplete")]:
        for content in forms(value):
            assert audit(write("1", content), write("2", content))["decision"] == decision


def test_a_row_with_no_results_is_a_failure_but_a_line_of_context_is_not():
    assert reasons(read("model,tps\na,10.5\nb,\n")) == "the row has no results"
    record = read(as_lines([{"gpu": "x"}, {"tps": 10.5}, {"tps": 11.5}]))
    assert (record["results"], record["settings"], reasons(record)) == (
        {"tps": 11},
        {"gpu": "x"},
        "",
    )


def test_a_total_row_is_not_a_repeat():
    assert read("run,ms\n1,1.5\n2,2.5\nTotal,4\n")["results"] == {"ms": 2}


def test_cells_may_carry_a_unit_and_a_spread():
    record = read("wall,right\n12.5 ± 0.5 ms,88.5%\n")
    assert record["results"] == {"wall": 12.5, "right": 88.5}
    assert record["quantities"]["wall"] == {"stddev": 0.5, "unit": "ms"}
    assert "in ms and in s" in refusal("import", write("r.csv", "run,wall\n1,900 ms\n2,1.1 s\n"))


def test_text_among_numbers_is_refused():
    message = refusal("import", write("r.csv", "model,tps\na,10.5\nb,about 11\n"))
    assert "line 3: tps: expected a number" in message
    assert "ppl: expected a number" in refusal("import", write("r.json", {"ppl": "9,5"}))


def test_only_the_results_of_free_form_json_become_quantities():
    record = read(
        {
            "when": "2026-05-03T10:00:00Z",
            "time": 1778000000,
            "revision": None,
            "sampling": {"min_p": 0.05},
            "gsm8k": {"value": 0.86, "n": 500, "ci95": [0.83, 0.89]},
            "latency": {"mean": 4.5, "stddev": 0.5, "samples": 45},
            "ppl": None,
        }
    )
    assert flat(record["results"]) == {"gsm8k.value": 0.86, "latency.mean": 4.5, "ppl": None}
    assert record["quantities"]["latency.mean"] == {"stddev": 0.5, "samples": 45}
    assert record["started_at"] == "2026-05-03T10:00:00Z"


def test_the_counts_and_quartiles_of_a_timer_are_not_results():
    stats = {"mean": 0.25, "stddev": 0.5, "rounds": 9, "iterations": 3, "total": 2.25, "q1": 0.125}
    stats |= {"iqr_outliers": 1, "outliers": "1;1"}
    tests = [{"name": n, "fullname": f"t::{n}", "params": None, "stats": stats} for n in "ab"]
    record = read({"benchmarks": tests})
    names = [f"benchmarks.stats.mean[fullname=t::{name}]" for name in "ab"]
    assert flat(record["results"]) == dict.fromkeys(names, 0.25)
    assert record["quantities"][names[0]].items() >= {"kind": "latency", "samples": 9}.items()


def test_lines_with_results_are_rounds():
    rounds = [{"results": {"tps": [10, 12]}}, {"results": {"tps": [14, 16]}}]
    record = read(as_lines({"launch": i, "t_s": i * 0.71} | r for i, r in enumerate(rounds)))
    assert (record["results"], record["rounds"]) == ({"tps": 13}, rounds)


def test_the_noise_trace_is_a_run_with_rounds():
    path = shared("noise/trace.jsonl")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert imported(path)["rounds"] == [{"results": line["results"]} for line in lines]


def test_published_repeats_give_their_mean():
    path = shared("public/homemade-csv/strix-ollama-10-repeats.csv")
    warm = [row for row in csv.DictReader(path.read_text().splitlines()) if row["phase"] == "warm"]
    mean = statistics.fmean(float(row["eval_tps"]) for row in warm)
    assert imported(path)["results"]["eval_tps[phase=warm]"] == pytest.approx(mean, rel=1e-12)


def test_published_values_of_free_form_files_are_found():
    public = shared("public")
    with (public / "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in rows if row["file"].startswith(("homemade-", "pytest-"))]
    assert rows
    for row in rows:
        record = imported(public / row["file"])
        results = flat(record["results"])
        value = None if row["value"] == "NaN" else float(row["value"])
        if "ci95" in row["quantity"]:
            assert not any("ci95" in name for name in results)
        elif row["quantity"].startswith("value at "):
            assert results[row["quantity"].removeprefix("value at ").replace(" > ", ".")] == value
        elif "stats.rounds" in row["quantity"]:
            assert value in [each.get("samples") for each in record["quantities"].values()]
        else:
            rounds = [flat(each["results"]) for each in record.get("rounds", [])]
            assert any(value in each.values() for each in [results, *rounds]), row
