"""Errors about an invalid result file or policy give the file, the place and the cause."""

import os
from pathlib import Path

import pytest

from plans import command, plan, run_error
from producers import as_lines
from records import files, record, rule
from support import refusal, write

LONG = "k" * 4097
TOO_LONG = f'a name is longer than the limit of 4096 bytes: "{LONG[:40]}..."'
ROW = {"table": "t", "fields": {}}
SWEEP = [{"name": "x", "tps": 1.5}, {"name": "y", "tps": 2.5}]


def described(description, **rest):
    return record({"a": 1}, quantities={"a": description}, **rest)


def cases(*rows):
    """Names each case by its message, since the content may be long."""
    return [pytest.param(content, message, id=message[:60]) for content, message in rows]


RECORDS = cases(
    (record({"a": 1}, id=["x"]), "id: expected text, found a list"),
    ({"rounds": [5]}, 'rounds[0]: expected an object with "results", found 5'),
    (described(5), "quantities: a: expected an object, found 5"),
    (
        described({}, rows=[{"table": "t"}]),
        'rows[0]: expected an object with "table" and "fields", found an object',
    ),
    (
        described({}, rows=[{"table": "t", "fields": {f"f{i}": i for i in range(1001)}}]),
        "rows[0]: more fields than the limit of 1000",
    ),
    (
        described({"row": 1, "key": "a"}, rows=[ROW]),
        'quantities: a: "row" must be an index into "rows", and come with "key"',
    ),
    (
        described({"stderr": -1}),
        "quantities: a: stderr: expected a number that is not negative, found -1",
    ),
    (
        described({"items": [1, 0]}),
        "quantities: a: items: expected an object that gives each item's outcome, found a list",
    ),
    (
        described({"items": {"q1": "right"}}),
        'quantities: a: items: q1: expected a number, true or false, found "right"',
    ),
    (
        described({"delta_of": ["b"]}),
        "quantities: a: delta_of: expected the names of the candidate and the reference",
    ),
    (
        as_lines([record({"a": 1}, schema="reproaudit.run/1")] * 2),
        "contains several run records. Save each run in its own file",
    ),
    ("[]", "contains no results: the list does not start with an object"),
    ([{"tps": 1.5}, 7], "[1]: expected an object, found 7"),
)

NAMES = cases(
    (record({"a": 1}, **{LONG: "on"}), TOO_LONG),
    (record({LONG: {"a": 1}}), f"results: {TOO_LONG}"),
    (record([{LONG: 1}]), f"results: {TOO_LONG}"),
    (
        [{"name": LONG, "tps": 1.5}, *SWEEP],
        "tps: the fields of a row make a name longer than the limit of 4096 bytes",
    ),
    ([{"a.b": 1, "a": {"b": 2}}], 'two columns are named "a.b"'),
    (
        record({"a": SWEEP, "a.tps[name=x]": 3.5}),
        'two results are both named "a.tps[name=x]"',
    ),
    (
        record(
            {"a": 1, "b": 2}, rows=[ROW], quantities={key: {"row": 0, "key": "c"} for key in "ab"}
        ),
        'results: two results are both named "c"',
    ),
)

BFCL = {"accuracy": 0.5, "correct_count": 2, "total_count": 4}
SGLANG = {"backend": "sglang", "completed": 8, "median_e2e_latency_ms": 12.5}

PRODUCERS = cases(
    (BFCL | {"correct_count": 5}, "correct_count must be a number from 0 to total_count"),
    (as_lines([BFCL, {"id": "simple_1"}, {"id": "simple_1"}]), "the case simple_1 is listed twice"),
    (
        {"context": {"num_cpus": 2}, "benchmarks": [{"real_time": 5}]},
        'benchmarks[0]: a benchmark needs a "name"',
    ),
    (
        {"results": [{"command": "", "mean": 1, "times": [1]}]},
        'results[0]: a result needs a "command"',
    ),
    (
        {"results": {"arc": {"acc,none": 0.5}, "piqa": 0.7}},
        "results: piqa: expected an object of metrics, found 0.7",
    ),
    (
        as_lines([{"doc_id": 0, "doc_hash": "ab", "acc": 1}, {"acc": 0}]),
        'line 2: a sample needs a "doc_id"',
    ),
    (
        "MLPerf Results Summary\nScenario : Batch\n",
        "Scenario: expected Offline, Server, SingleStream or MultiStream",
    ),
    (
        as_lines([SGLANG, {"tps": 5}]),
        "line 2: expected an SGLang bench_serving result, like the first record",
    ),
)


@pytest.mark.parametrize(("content", "message"), RECORDS + NAMES + PRODUCERS)
def test_an_invalid_result_file_is_refused_with_its_place_and_cause(content, message):
    assert refusal("import", write("r.json", content)) == f"reproaudit: r.json: {message}\n"


@pytest.mark.parametrize(
    ("policy", "message"),
    cases(
        ({"rules": {"match": "*"}}, "rules: expected a list of rules, found an object"),
        (rule(optional="yes"), 'rules: rule 1: optional: expected true or false, found "yes"'),
        (rule(min="low"), 'rules: rule 1: min: expected a number, found "low"'),
        (
            {"context": {"must_match": "seed"}},
            'context: must_match: expected a list of context keys or globs, found "seed"',
        ),
        ({"noise": []}, "noise: expected an object with a member for each quantity, found a list"),
        (
            {"noise": {"a": {"identical": 1}}},
            'noise: a: "identical" must be a number of launches, from 2 up',
        ),
        ({"pilots": 3}, "pilots: expected a list of runs, found 3"),
        ({"measured_on": "gpu"}, 'measured_on: expected an object of context fields, found "gpu"'),
        ({"measured_on": {"machine.cpus": 8}}, "measured_on: machine.cpus: expected text, found 8"),
        ({"frozen_at": "today"}, 'frozen_at: expected an ISO 8601 time, found "today"'),
    ),
)
def test_an_invalid_policy_is_refused_with_its_place_and_cause(policy, message):
    stderr = refusal("audit", *files({"a": 1}, {"a": 1}), "--policy", write("p.json", policy))
    assert stderr == f"reproaudit: p.json: {message}\n"


def test_a_folder_cannot_be_read_as_a_policy():
    Path("policies").mkdir()
    stderr = refusal("audit", *files({"a": 1}, {"a": 1}), "--policy", "policies")
    assert "policies: cannot read: Is a directory" in stderr


def test_an_unknown_encoding_is_named():
    stderr = refusal("import", *files({"a": 1}), "--encoding", "UTF-9")
    assert "--encoding UTF-9 is not an encoding that this system knows" in stderr


def test_repeats_in_different_units_are_not_averaged():
    stderr = refusal("import", *files({"wall": "1200 ms"}, {"wall": "1.2 s"}, prefix="run"))
    assert "run2.json: wall is given in s here, and in ms in another file" in stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (True, "data: expected text or a number in the list, found true"),
        ("pipe", "pipe: is not a regular file"),
    ],
)
def test_the_data_of_a_plan_must_be_files(data, message):
    os.mkfifo("pipe")
    assert message in run_error(plan({"m": command("true", data=[data])}))


def test_a_run_has_a_limit_of_quantities():
    stderr = refusal("import", *files({"x": [0] * 1_000_001}))
    assert "r1.json: results: more quantities than the limit of 1000000" in stderr


def test_a_llama_bench_table_has_a_limit_of_rows():
    table = write("bench.csv", "n_prompt,n_gen,avg_ts\n" + "0,1,5\n" * 100_001)
    assert "bench.csv: line 100002: more rows than the limit of 100000" in refusal("import", table)


def test_a_directory_has_a_limit_of_files():
    Path("many").mkdir()
    # Links are quicker to make than files, but the number of links to one file is limited.
    for number in range(100_001):
        if number % 1000 == 0:
            original = write(f"many/{number}", "")
        else:
            os.link(original, f"many/{number}")
    assert "many: more files than the limit of 100000" in refusal("import", "many")
