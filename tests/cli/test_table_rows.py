"""Which rows of a table are repeats, summaries or failures, and what its cells say of a result."""

import json

import pytest

from producers import as_lines, json_of, launches, lines_of, read, text_of
from support import gate, imported, refusal, reproaudit, write


def gated(base, head, *flags):
    return gate(write("base.csv", base), write("head.csv", head), *flags)


def notes(content, *flags):
    return reproaudit("import", write("r.csv", content), *flags).stderr


def shares(record):
    return [(failure.get("failed"), failure.get("attempted")) for failure in record["failures"]]


@pytest.mark.parametrize(
    ("header", "first", "second", "flags"),
    [
        ("description", "cache on", "cache off", []),
        ("model,comment", "a,", "a,no cache", []),
        ("index,notes", "0,batch 1", "1,batch 8", []),
        ("run,description", "1,fused", "2,plain", []),
        ("log", "logs/metal-1.txt", "logs/opencl-2.txt", []),
        ("cards,engine", "1,metal", "1,opencl", ["--key", "cards"]),
        ("run,cards,engine", "1,1,metal", "2,1,opencl", ["--key", "cards"]),
    ],
)
def test_a_gain_in_one_row_never_hides_a_loss_in_another(header, first, second, flags):
    table = f"{header},tps\n{first},{{}}\n{second},{{}}\n"
    verdict = gated(table.format(100.5, 20.5), table.format(113.1, 8.2), *flags)
    lost = [row["values"] for row in verdict["quantities"] if row["outcome"] == "regression"]
    assert lost == [[20.5, 8.2]]
    assert "--key none" in notes(table.format(100.5, 20.5), *flags)
    assert imported("base.csv", "--key", "none")["results"]["tps"] == 60.5


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("rep,notes", "1,cold", "2,warm"),
        ("run,notes", "1,", "2,fan was loud"),
        ("run_id", "3f2a9c1", "deadbeef"),
        ("log", "logs/run1.txt", "logs/run2.txt"),
        ("prompt,response", "hi,Hello", "hi,Good day"),
        ("description", "same", "same"),
    ],
)
def test_repeats_stay_repeats(header, first, second):
    assert read(f"{header},tps\n{first},10.5\n{second},11.5\n")["results"] == {"tps": 11}


def test_a_note_names_only_the_rows_that_need_it():
    record = read("model,notes,tps\na,new fan,1.5\nb,on,2.5\nb,off,3.5\n")
    assert record["results"] == {
        "tps[model=a]": 1.5,
        "tps[model=b,notes=on]": 2.5,
        "tps[model=b,notes=off]": 3.5,
    }
    assert imported(write("again.json", record))["results"] == record["results"]


def test_naming_one_key_does_not_average_the_steps_of_another():
    path = write("r.csv", "cards,tile,tps\n1,8,100.5\n1,16,20.5\n")
    assert "Add --key tile" in refusal("import", path, "--key", "cards")
    assert imported(path, "--key", "cards,tile")["results"]["tps[tile=16]"] == 20.5
    assert imported(path, "--key", "cards,none")["results"]["tps"] == 60.5
    counts = write("r.csv", "cards,words,tps\n1,213,10.5\n1,198,11.5\n")
    assert imported(counts, "--key", "cards")["results"] == {"words": 205.5, "tps": 11}


def test_a_setting_with_the_name_of_a_result_is_not_averaged():
    assert "--key delay_ms" in refusal("import", write("r.csv", "delay_ms,tps\n5,91.5\n50,18.5\n"))
    assert read("delay_ms,tps\n5,91.5\n50,90.5\n")["results"] == {"delay_ms": 27.5, "tps": 91}


def test_fractions_and_checkpoints_can_be_the_steps_of_a_sweep():
    assert "--key kept" in refusal("import", write("r.csv", "kept,tps\n0.333,91.5\n0.667,18.5\n"))
    results = read("iteration,loss\n100,3.51\n200,1.02\n")["results"]
    assert results == {"loss[iteration=100]": 3.51, "loss[iteration=200]": 1.02}


def test_a_single_column_saved_by_pandas_is_a_table():
    assert read(",tps\n0,10.5\n1,11.5\n")["results"] == {"tps": 11}


def test_only_a_doubtful_average_is_noted():
    assert "--key COLUMN" in notes("model,tps\na,100.5\na,20.5\n")
    assert notes("model,tps\na,100.5\na,20.5\n", "--key", "none") == ""
    assert notes("model,tps\na,100.5\na,99.5\n") == notes("rep,tps\n1,100.5\n2,20.5\n") == ""


@pytest.mark.parametrize("column", ["run", "cpu", "length", "acc_long_ctx"])
def test_a_fraction_under_the_name_of_a_count_is_a_result(column):
    assert read(f"{column},tps\n12.75,10.5\n")["results"] == {column: 12.75, "tps": 10.5}


def test_a_number_beside_a_results_object_is_a_result():
    lines = [{"model": name, "accuracy": 0.75, "results": {"ms": 2.5}} for name in "ab"]
    assert read(as_lines(lines))["results"]["accuracy[model=b]"] == 0.75


TASKS = "task,time_s,tps\nload,1.25,40.5\nsearch,2.5,10.5\nrank,8.25,21\n"


@pytest.mark.parametrize(
    "rows",
    [
        "Total,12,\n",
        "Grand total:,12.0,72\n",
        "TOTAL,12,20.8\n",
        "Avg.,4,24\n",
        "Geomean,2.95,20.7\n",
        "Mean,4,24\nMedian,2.5,21\nMax,8.25,40.5\nStd,3.73,15.2\n",
    ],
)
def test_a_row_that_follows_from_the_others_is_left_out_and_listed(rows):
    record = read(TASKS + rows)
    assert record["results"] == read(TASKS)["results"]
    assert len(record["details"]) == len(rows.splitlines())
    assert "--key task" in notes(TASKS + rows)
    assert len(imported("r.csv", "--key", "task")["results"]) > 6


@pytest.mark.parametrize(
    ("table", "results"),
    [
        ("step,ms\nTotal,4\na,1.5\nb,2.5\n", {"ms[step=a]": 1.5, "ms[step=b]": 2.5}),
        ("threads,ms\n1,1.5\n2,2.5\nAverage,2\n", {"ms[threads=1]": 1.5, "ms[threads=2]": 2.5}),
        ("name,value\na,1.25\nb,2.5\nc,9\nGesamt,12.75\n", {"a": 1.25, "b": 2.5, "c": 9}),
        (
            "set,n,acc\na,100,0.5\nb,300,0.7\nOverall,400,0.65\n",
            {"acc[n=100,set=a]": 0.5, "acc[n=300,set=b]": 0.7},
        ),
        ("rep,ms\n1,1.5\n2,2.5\nmin,1.5\n", {"ms": 2}),
        (
            "model,op,ms\nx,a,1.5\ny,a,7.5\nx,b,2.5\nx,all,4\ny,all,7.5\n",
            {"ms[model=x,op=a]": 1.5, "ms[model=y,op=a]": 7.5, "ms[model=x,op=b]": 2.5},
        ),
    ],
)
def test_summaries_in_other_layouts(table, results):
    assert read(table)["results"] == results


@pytest.mark.parametrize(
    "row", ["sum,1.5,30.5", "Total,14,72", "min,1.25,10.5", "mean,5.5,24", "mean_pool,3.5,11.5"]
)
def test_a_benchmark_with_the_name_of_a_summary_is_kept(row):
    name, time, _ = row.split(",")
    assert read(f"{TASKS}{row}\n")["results"][f"time_s[task={name}]"] == float(time)


def test_a_total_may_grow_with_a_new_row_but_not_beyond_its_parts():
    base = "task,time_s\na,10.5\nb,20.5\nTotal,31\n"
    assert gated(base, "task,time_s\na,10.5\nb,20.5\nc,9.5\nTotal,40.5\n")["decision"] == "pass"
    verdict = gated(base, base.replace("31", "62"))
    assert verdict["decision"] == "incomplete"
    assert "summary_row_changed" in verdict.codes
    assert gated(base, base.replace("31", "62"), "--key", "task")["decision"] == "regression"


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("passed", "true", "false"),
        ("resolved", "1", "0"),
        ("solved", "yes", "no"),
        ("compiles", "True", "False"),
        ("result", "passed", "failed: AssertionError"),
        ("verdict", "✅", "❌"),
    ],
)
def test_items_that_stop_passing_are_a_regression(column, good, bad):
    def table(outcome):
        return f"task_id,{column},ms\n" + "".join(f"t{i},{outcome},{i}.5\n" for i in range(12))

    assert gated(table(good), table(bad))["decision"] == "regression"
    assert gated(table(good), table(good))["decision"] == "pass"
    if column != "compiles":
        assert gated(table(bad), table(good))["decision"] == "pass"


@pytest.mark.parametrize(
    ("column", "good", "bad"), [("result", "AC", "WA"), ("built", "yes", "no")]
)
def test_items_that_change_from_one_unknown_word_to_another_never_pass(column, good, bad):
    table = f"problem,{column},ms\na,{{0}},1.5\nb,{{0}},2.5\n"
    assert gated(table.format(good), table.format(bad))["decision"] == "incomparable"
    assert gated(table.format(good), table.format(good))["decision"] == "pass"


def test_a_status_with_no_other_result_is_the_result():
    assert read("test,status\na,passed\nb,ok\n")["results"] == {
        "status[test=a]": 1,
        "status[test=b]": 1,
    }


def test_passed_and_failed_may_label_the_rows_of_a_table_of_counts():
    results = read("outcome,cases\npassed,38\nfailed,2\n")["results"]
    assert results == {"cases[outcome=passed]": 38, "cases[outcome=failed]": 2}


@pytest.mark.parametrize(
    ("column", "higher", "lower"),
    [
        ("better", "higher", "lower"),
        ("Direction", "maximize", "Lower is better"),
        ("higher_is_better", "true", "false"),
        ("lowerIsBetter", "0", "1"),
        ("goal", "↑", "↓"),
    ],
)
@pytest.mark.parametrize("header", ["metric,value", "benchmark,reading"])
def test_a_direction_column_is_honoured(header, column, higher, lower):
    table = f"{header},{column}\nzip,{{}},{higher}\nzap,{{}},{lower}\n"
    base = table.format(10.5, 10.5)
    assert gated(base, table.format(90.5, 1.5))["decision"] == "pass"
    worse = gated(base, table.format(1.5, 90.5))
    assert [row["outcome"] for row in worse["quantities"]] == ["regression"] * 2


def test_a_unit_column_is_honoured():
    table = "benchmark,reading,unit\nzip,{},ms\nzap,{},ops/s\n"
    assert gated(table.format(90.5, 10.5), table.format(10.5, 90.5))["decision"] == "pass"
    assert gated(table.format(10.5, 90.5), table.format(90.5, 90.5))["decision"] == "regression"
    path = write("r.csv", "metric,value,unit\nzip,about 5,ms\nzap,7,ms\n")
    assert "line 2: zip: expected a number" in refusal("import", path)


def test_the_direction_of_a_transfer_is_a_label():
    results = read("direction,mbps\nup,10.5\ndown,90.5\n")["results"]
    assert results == {"mbps[direction=up]": 10.5, "mbps[direction=down]": 90.5}
    assert read("direction,mbps\ndown,90.5\n")["settings"] == {"direction": "down"}


def test_a_lower_rank_is_better():
    table = "Rank,Model,Acc\n{},demo,0.75\n"
    assert gated(table.format(9), table.format(1))["decision"] == "pass"
    assert gated(table.format(1), table.format(9))["decision"] == "regression"


def test_a_failed_repeat_is_counted_and_does_not_improve_the_mean():
    record = read("status,ms\nok,40.5\nok,41.5\ntimeout,0.5\nok,41\n")
    assert (record["results"], shares(record)) == ({"ms": 41}, [(1, 4)])
    assert shares(read("model,tps\na,10.5\nb,\n")) == [(1, 2)]
    assert shares(read("status,ms\ntimeout,0.5\n")) == [(None, None)]


def test_known_programs_say_how_many_requests_failed():
    assert shares(read(json_of("vllm-serve.json") | {"completed": 97})) == [(3, 100)]
    launch = lines_of("sglang.jsonl")[0] | {"completed": 98, "errors": [""] * 98 + ["reset"] * 2}
    record = read(json.dumps(launch))
    assert (shares(record), record["workload"]["completed"]) == ([(2, 100)], 100)
    timed = {"command": "x", "mean": 1.5, "times": [2, 0.25, 2.25], "exit_codes": [0, 1, 0]}
    record = read({"results": [timed]})
    assert (shares(record), launches(record, "wall_time_s")) == ([(1, 3)], [2, 2.25])


def test_a_row_of_units_is_part_of_the_header():
    record = read("model,ttft,wall_s,words\n,(ms),s,-\na,12.5,3.5,7\n")
    assert record["results"] == {"ttft_ms": 12.5, "wall_s": 3.5, "words": 7}
    header, rows = text_of("hyperfine.csv").split("\n", 1)
    assert read(f"{header}\n,-,-,-,-,-,-,-,-\n{rows}") == read(text_of("hyperfine.csv"))


def test_full_width_digits_are_digits_but_a_power_is_not():
    wide = "".join(chr(ord(character) + 0xFEE0) for character in "12.5")
    assert read(f"size,ms\n10²,{wide}\nbig,3.5\n")["results"]["ms[size=10²]"] == 12.5


def test_labels_that_differ_only_in_case_are_noted():
    assert '"CUDA" and "cuda"' in notes("backend,ms\ncuda,1.5\nCUDA,2.5\n")


def test_an_empty_first_cell_does_not_hide_the_format():
    header, first, rest = text_of("hyperfine.csv").split("\n", 2)
    command, _, others = first.split(",", 2)
    results = read(f"{header}\n{command},,{others}\n{rest}")["results"]
    assert results["wall_time_s[delay=0.01,command=sleep 0.01]"] is None


def test_a_sample_that_lacks_a_listed_metric_is_refused():
    samples = lines_of("lm-eval-samples.jsonl")
    del samples[1]["acc"]
    assert 'line 2: "metrics" lists "acc"' in refusal("import", write("s", as_lines(samples)))


def test_spaces_at_the_ends_of_a_logs_lines_change_nothing():
    log = text_of("winogrande.log.txt")
    assert read(log.replace("\n", "  \n"))["results"] == read(log)["results"]
