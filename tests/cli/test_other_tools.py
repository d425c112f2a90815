"""The files of evaluation and benchmark tools other than llama.cpp, lm-eval and the servers."""

import csv
import json
import math

import pytest

import tools
from support import audit, folder, gate, imported, reproaudit, shared, write


def saved(tool, name, level, failed=False):
    file, content = tool(level, failed)
    return folder(name, {file: content}) / file


@pytest.mark.parametrize("tool", tools.CAN_FAIL + tools.CANNOT_FAIL)
def test_worse_is_a_regression_and_better_passes(tool):
    good, bad = saved(tool, "good", 0.8), saved(tool, "bad", 0.2)
    assert gate(good, bad)["decision"] == "regression"
    assert gate(bad.parent, good.parent)["decision"] == "pass"


@pytest.mark.parametrize("tool", tools.CAN_FAIL)
def test_a_run_with_a_failure_does_not_pass(tool):
    base, head = saved(tool, "base", 0.2, failed=True), saved(tool, "head", 0.8, failed=True)
    assert gate(base, head)["decision"] == "incomplete"


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        (tools.inspect_json, "sums.match.accuracy"),
        (tools.inspect_eval, "sums.match.accuracy"),
        (tools.swe_bench, "resolved"),
        (tools.evalplus, "plus.pass@1"),
        (tools.helm_instances, "test.exact_match"),
        (tools.promptfoo, "pass_rate"),
        (tools.tau_bench, "reward"),
        (tools.tau2_bench, "reward"),
    ],
)
def test_scores_have_their_items(tool, name):
    row = gate(saved(tool, "base", 0.8), saved(tool, "head", 0.79)).row(name)
    assert (row["values"], row["items"]["count"]) == ([0.8, 0.79], tools.ITEMS)


def test_a_share_of_failures_can_be_allowed():
    base, head = saved(tools.llmperf, "base", 0.2), saved(tools.llmperf, "head", 0.8, failed=True)
    assert gate(base, head, "--max-failed", "1%")["decision"] == "pass"
    assert gate(base, head, "--max-failed", "0.5%")["decision"] == "incomplete"


def test_an_inspect_metric_that_is_not_the_mean_gets_no_items():
    log = tools.inspect_log(0.8)
    log["results"]["scores"][0]["metrics"]["precision"] = {"value": 0.5}
    quantities = imported(write("log.json", log))["quantities"]
    assert len(quantities["sums.match.accuracy"]["items"]) == tools.ITEMS
    assert "items" not in quantities["sums.match.precision"]


def test_a_helm_folder_gives_one_score_with_items_and_its_model():
    def run(name, model):
        spec = {"adapter_spec": {"model": model}, "scenario_spec": {"args": {"subject": "law"}}}
        files = dict([tools.helm(0.8, False), tools.helm_instances(0.8, False)])
        return folder(name, files | {"run_spec.json": spec})

    verdict = audit(run("r1", "a"), run("r2", "a"))
    assert verdict.row("test.exact_match")["items"]["count"] == tools.ITEMS
    assert verdict["decision"] == "reproduced"
    assert audit("r1", run("r3", "b"))["decision"] == "incomparable"
    assert audit("r1/run_spec.json", "r2/run_spec.json")["decision"] == "incomplete"


def test_a_criterion_folder_is_read_without_its_ratios():
    def run(name, level, files):
        samples = {"sampling_mode": "Linear", "iters": [1, 2], "times": [50 / level, 100 / level]}
        files |= {
            "sum/new/estimates.json": tools.criterion(level, False)[1],
            "sum/new/sample.json": samples,
            "sum/new/tukey.json": [1.0, 2.0, 3.0, 4.0],
            "sum/new/benchmark.json": {"full_id": "sum", "directory_name": "sum"},
        }
        return folder(name, files)

    ratio = {"point_estimate": -0.75, "confidence_interval": {"lower_bound": -0.8}}
    change = dict.fromkeys(("mean", "median"), ratio | {"standard_error": 0.01})
    verdict = gate(run("base", 0.2, {}), run("head", 0.8, {"sum/change/estimates.json": change}))
    assert verdict["decision"] == "pass"
    assert {row["values"][1] for row in verdict["quantities"]} == {62.5}


def test_go_keeps_packages_apart_and_joins_a_line_that_output_split():
    log = "pkg: a\nBenchmarkX-4 9 5 ns/op\npkg: b\nBenchmarkX-4 \tloading\n  9\t 700 ns/op\n"
    verdict = audit(write("r1.txt", log), write("r2.txt", log + "PASS\n"))
    assert {row["name"]: row["values"][0] for row in verdict["quantities"]} == {
        "BenchmarkX-4.ns/op[pkg=a]": 5,
        "BenchmarkX-4.ns/op[pkg=b]": 700,
    }


def test_jmh_forks_are_launches():
    record = imported(saved(tools.jmh, "run", 1))
    assert len(record["rounds"]) == 2


def test_mlflow_runs_are_told_apart_by_name_only_if_their_parameters_do_not():
    header = "run_id,experiment_id,artifact_uri,metrics.f1,params.task,tags.mlflow.runName\n"
    for tasks, field in (("ab", "params.task"), ("aa", "title")):
        file = write("runs.csv", f"{header}1,1,x,0.25,{tasks[0]},a\n2,1,y,0.5,{tasks[1]},b\n")
        assert audit(file, file).row(f"metrics.f1[{field}=b]")["values"] == [0.5, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        "dataset,version,metric,mode,accuracy\nquiz,1,top1,fast,SCORE\n",
        "name,created,runtime,accuracy\nquiz,2026-01-01,5,SCORE\n",
        '{"demo": {"latency": {"unit": "ms", "mean": 5, "stdev": 1}, "accuracy": SCORE}}',
        '{"request_latency": {"unit": "ms", "avg": 5}, "accuracy": SCORE}',
        '{"model": "m", "done": true, "eval_count": 3, "eval_duration": 9, "accuracy": SCORE}',
        "pp,tg,speed_pp,speed_tg,accuracy\n8,8,90,9,SCORE\n",
        '{"forward": {"latency": {"unit": "s", "mean": 1, "values": [1]}}, "accuracy": SCORE}',
        '{"resolved_instances": 3, "total_instances": 9, "accuracy": SCORE}',
    ],
)
def test_a_file_that_only_resembles_a_tools_keeps_its_other_results(text):
    base, head = (write(name, text.replace("SCORE", x)) for name, x in (("a", "0.9"), ("b", "0.1")))
    assert gate(base, head)["decision"] == "regression"


def test_an_allowed_error_does_not_excuse_other_missing_outcomes():
    _, rows = tools.tau_bench(0.8, failed=True)
    head = write("head.json", rows[:100] + [row | {"reward": None} for row in rows[100:]])
    verdict = gate(saved(tools.tau_bench, "base", 0.8), head, "--max-failed", "1%")
    assert verdict["decision"] == "incomplete"


@pytest.mark.parametrize("ending", ["signal: killed\n", "exit status 2\n", "BenchmarkSort-8\n"])
def test_a_go_log_that_ends_badly_does_not_pass(ending):
    log = tools.go(1, False)[1]
    head = write("head.txt", log.replace("PASS\n", ending))
    assert gate(write("base.txt", log), head)["decision"] == "incomplete"


def test_an_unfamiliar_opencompass_metric_is_not_taken_for_a_score():
    table = "dataset,version,metric,mode,demo\nchat,a1,toxicity_score,gen,{}\n"
    assert (
        gate(write("a.csv", table.format(5)), write("b.csv", table.format(50)))["decision"]
        != "pass"
    )


def test_chosen_names_that_look_generated_keep_their_rows():
    def runs(name, small, large):
        rows = (
            f"demo-chat-8,finished,2026-01-01,,{small}\ndemo-chat-70,finished,2026-01-01,,{large}\n"
        )
        return write(name, f"Name,State,Created,Tags,accuracy\n{rows}")

    assert gate(runs("a.csv", 0.7, 0.8), runs("b.csv", 0.6, 0.9))["decision"] == "regression"


def scalars(node):
    children = node.values() if isinstance(node, dict) else node
    if not isinstance(node, dict | list):
        yield node
        return
    for child in children:
        yield from scalars(child)


# These count or name parts of a file, and are not values in it.
STRUCTURE = ("episodes", "instances", "samples", "lines of", "id of", "status")


def test_the_values_that_the_producers_report_are_found():
    root = shared("producers")
    with (root / "EXPECTED.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    missing = []
    for row in rows:
        if row["quantity"].startswith(STRUCTURE):
            continue
        found = list(scalars(json.loads(reproaudit("import", root / row["file"]).stdout)))
        if row["value"] in found:
            continue
        number, _, unit = row["value"].partition(" ")
        wanted = float(number) * (1000 if unit == "us" else 1)
        if not any(isinstance(x, int | float) and math.isclose(x, wanted) for x in found):
            missing.append(row)
    assert (len(rows) > 100, missing) == (True, [])
