"""The reader for llama-bench's JSON, JSON Lines, CSV and Markdown output."""

import pytest

from producers import SAMPLES, as_lines, json_of, launches, read, reasons, text_of
from support import imported, refusal, write

RESULTS = {
    "pp512_tps[n_depth=0]": 2000.5,
    "tg128_tps[n_depth=0]": 100.25,
    "tg128_tps[n_depth=4096]": 80.5,
}


def row(speed=100, **changes):
    base = json_of("llama-bench.json")[1]
    return base | {"avg_ts": speed, "stddev_ts": 0, "samples_ts": [speed]} | changes


@pytest.mark.parametrize("extension", ["json", "jsonl", "csv", "md"])
def test_all_four_formats_give_the_same_names_and_settings(extension):
    record = imported(SAMPLES / f"llama-bench.{extension}")
    assert record["results"] == RESULTS
    assert record["model"]["model_type"] == "llama 1B Q8_0"
    assert record["software"]["build_commit"] == "12e4567"
    settings = record["settings"]
    assert (settings["flash_attn"], settings["n_gpu_layers"], settings["type_k"]) == (1, 99, "f16")
    assert record["quantities"]["pp512_tps[n_depth=0]"]["kind"] == "throughput"


def test_repetitions_are_the_spread_within_one_launch():
    name = "tg128_tps[n_depth=4096]"
    assert launches(imported(SAMPLES / "llama-bench.json"), name) == [[78.5, 80.5, 82.5]]
    for table in ("llama-bench.csv", "llama-bench.md"):
        assert imported(SAMPLES / table)["rounds"][0]["quantities"][name] == {"stddev": 2}


def test_one_repetition_has_no_spread():
    assert read([row()])["rounds"] == [{"results": {"tg128_tps": 100}}]


def test_the_run_starts_with_its_earliest_test_whatever_the_order():
    record = read(json_of("llama-bench.json")[::-1])
    assert record["results"] == RESULTS
    assert record["started_at"] == "2026-03-01T10:00:10Z"


def test_repeats_are_launches_despite_different_spellings_and_directories():
    older = row(
        90,
        flash_attn=1,
        cpu_info=" Example\u00a0CPU",
        model_size="1313251456.0",
        model_filename="C:\\gguf\\demo-Q8_0.gguf",
    )
    del older["n_depth"]
    record = read([older, row(110, n_cpu_moe=0)])
    assert record["results"] == {"tg128_tps": 100}
    assert launches(record, "tg128_tps") == [90, 110]


@pytest.mark.parametrize(
    ("change", "label"),
    [
        ({"flash_attn": -1}, "flash_attn=-1"),
        ({"invented_later": 3}, "invented_later=3"),
        ({"build_number": 7001}, "build_number=7001"),
        ({"model_filename": "tuned.gguf"}, "model_filename=tuned.gguf"),
        ({"model_size": 5}, "model_size=5"),
        ({"model_type": "llama 1B F16", "model_filename": "f.gguf"}, "model_type=llama 1B F16"),
    ],
)
def test_rows_that_differ_in_a_setting_are_never_averaged(change, label):
    results = read([row(100), row(50, **change)])["results"]
    assert sorted(results.values()) == [50, 100]
    assert results[f"tg128_tps[{label}]"] == 50


def test_a_model_size_rewritten_as_a_float_is_the_same_model():
    assert read([row(model_size="1313251456.0")])["model"] == read([row()])["model"]


def test_markdown_tables_of_two_builds_are_not_averaged():
    table = text_of("llama-bench.md")
    results = read(table + table.replace("(7000)", "(7001)").replace("80.50", "70.50"))["results"]
    assert results["tg128_tps[build_number=7000,n_depth=4096]"] == 80.5
    assert results["tg128_tps[build_number=7001,n_depth=4096]"] == 70.5


@pytest.mark.parametrize(("test", "name"), [("pp 64", "pp64_tps"), ("pp8+tg4", "pp8+tg4_tps")])
def test_markdown_tests_are_named_as_in_json(test, name):
    table = f"| model | test | t/s |\n| - | - | - |\n| m | {test} | 5.50 +/- 0.10 |\n"
    assert read(table)["results"] == {name: 5.5}
    assert read([row(n_prompt=8, n_gen=4)])["results"] == {"pp8+tg4_tps": 100}


def test_a_failure_among_the_rows_is_recorded():
    assert "failed to load" in reasons(
        read(as_lines([row()]) + "main: error: failed to load model")
    )
    assert "no tokens" in reasons(read([row(0)]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text_of("llama-bench.json").rstrip("]\n"), "cut short"),
        (text_of("llama-bench.jsonl")[:-30], "line 3"),
        (text_of("llama-bench.md").replace("pp512", "xx512"), 'row 1: test: "xx512"'),
        ([row(), row(avg_ts="fast")], "row 2: avg_ts: expected a number"),
        ([row(), row(model_type="")], "row 2: the model column is empty"),
    ],
    ids=["open list", "cut line", "unknown test", "no number", "totals"],
)
def test_broken_output_is_refused(content, cause):
    assert cause in refusal("import", write("bench", content))
