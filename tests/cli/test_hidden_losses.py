"""Losses that a summary file or an average could hide, and the harmless twins of each."""

import json

import pytest

from producers import reasons
from support import folder, gate, reproaudit, validated, write

GOOD = {"qa.json": {"accuracy": 0.8125}}
TABLE = "| model | tps |\n|---|---|\n| a | {} |\n| b | 50.2 |\n"


def read(path):
    return validated(reproaudit("import", path).stdout, "run")


def codes(verdict):
    return {finding["code"] for finding in verdict["findings"]}


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("results.md", TABLE),
        ("speed.md", "# Speed\n" + "Some words.\n" * 9 + "\n" + TABLE),
        ("job.log", "starting\n" + TABLE + "done\n"),
    ],
)
def test_a_markdown_table_beside_other_results_is_judged(name, template):
    base = folder("base", GOOD | {name: template.format(100.5)})
    verdict = gate(base, folder("head", GOOD | {name: template.format(40.5)}))
    assert verdict.row("tps[model=a]")["values"] == [100.5, 40.5]
    assert verdict["decision"] == "regression"


def test_a_table_adds_only_the_metrics_that_no_other_file_has():
    path = folder("r", GOOD | {"summary.md": "| accuracy | tps |\n|--|--|\n| 81.3 | 50.2 |\n"})
    assert read(path)["results"] == {"accuracy": 0.8125, "tps": 50.2}


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("results.md", "The run finished.\n\naccuracy: {}\n"),
        ("results.yaml", "accuracy: {}\n"),
        ("math.log", "loading\n" * 30 + "Final accuracy: {}\ndone\n"),
        ("eval.log", "|Task|Metric| |Value|\n|--|--|--|--|\n|qa|acc|↑|{}|\n"),
        ("bench.log", "Requests: 100\nOutput throughput (tok/s):  {}\n"),
        ("results.md", "| model | accuracy |\n|--|--|\n| a | {} |\n| b | TBD |\n"),
        ("accuracy.txt", "{}\n"),
        ("sweep.dat", "model  wobble\na  {}\n"),
    ],
)
def test_unread_text_stops_a_pass_unless_it_restates_other_files(name, template):
    other = read(folder("other", GOOD | {name: template.format(0.41)}))
    assert f"--exclude '{name}'" in reasons(other)
    same = read(folder("same", GOOD | {name: template.format(0.81)}))
    assert (reasons(same), same["logs"]["passed_over"]) == ("", [name])


@pytest.mark.parametrize(("name", "text"), [("FAILED", ""), ("exit_code", "137\n"), ("a.rc", "1")])
def test_a_file_that_marks_a_failure_stops_a_pass(name, text):
    assert f"--exclude '{name}'" in reasons(read(folder("r", GOOD | {name: text})))


def test_files_that_people_keep_beside_results_do_not_stop_a_pass():
    others = {
        "model.yaml": "name: m\ndropout: 0.1\n",
        "configs/a.yaml": "wobble: 0.5\n",
        "train.yaml": "name: a\nopt: adam\nlr: 0.001\ndecay: 0.999\ntag: b\nnodes: 2\n",
        "cmd.txt": "python eval.py --lr=0.1\n",
        "python_version.txt": "3.11\n",
        "train.log": "step 1 accuracy: 0.3\nstep 2 accuracy: 0.4\n",
        "lscpu.txt": "Architecture: x86_64\nCPU(s): 8\n",
        "server.log": "[x.py:1] Avg throughput: 10.5 tok/s, hit rate: 12.5%\nINFO stopped\n",
        "cuda.txt": "12.4\n",
        "exit_code": "0\n",
        "errors.json": [],
        "notes.md": TABLE.format(1.5),
        "predict_results.txt": "index\tprediction\n0\tyes it is\n1\tmaybe\n",
        "checkpoint-5/optimizer.bin": b"PK\x03\x04\x00",
        "checkpoint-5/random_states_0.pkl": b"PK\x03\x04\x00",
    }
    runs = [write(f"r{i}.json", {"tps": 5.5 + i}) for i in (1, 2)]
    others |= {f"{command}.md": reproaudit(command, *runs).stdout for command in ("audit", "gate")}
    record = read(folder("r", GOOD | others))
    assert (record["results"], reasons(record)) == ({"accuracy": 0.8125}, "")


def test_an_unset_option_of_a_trainer_is_not_a_result():
    path = write("trainer_state.json", {"best_metric": 0.9, "trial_params": None})
    assert read(path)["results"] == {"best_metric": 0.9}


def test_a_name_that_only_resembles_a_configuration_excuses_no_fraction():
    record = read(folder("r", GOOD | {"maze_env.json": {"wobble": 0.4}}))
    assert record["results"]["wobble"] == 0.4


def by_time(name, values):
    return folder(name, {f"b_20260503_10{i}500.json": {"tps": v} for i, v in enumerate(values)})


def by_row_number(name, values):
    return write(f"{name}.csv", "index,tps\n" + "".join(f"{i},{v}\n" for i, v in enumerate(values)))


@pytest.mark.parametrize("layout", [by_time, by_row_number])
def test_the_mean_of_a_sweep_does_not_hide_a_loss_in_its_smallest_step(layout):
    base = layout("base", (20.5, 350.2, 2000.1))
    verdict = gate(base, layout("head", (8.5, 350.2, 2020.1)))
    assert (verdict["decision"], "mixed_launches" in codes(verdict)) == ("incomplete", True)
    assert gate(base, layout("same", (20.1, 352.2, 2010.1)))["decision"] == "pass"


def test_ports_tell_rows_apart_unless_the_system_picked_them():
    def results(first, second):
        return read(write("t.csv", f"port,tps\n{first},100.5\n{second},101.5\n"))["results"]

    assert results(8000, 8001) == {"tps[port=8000]": 100.5, "tps[port=8001]": 101.5}
    assert results(41873, 53659) == {"tps": 101}


def test_a_checkpoint_in_a_path_tells_rows_apart():
    table = "output_dir,accuracy\nout/checkpoint-100,0.61\nout/checkpoint-200,0.81\n"
    assert sorted(read(write("t.csv", table))["results"].values()) == [0.61, 0.81]


def test_a_summary_of_repeats_renames_nothing():
    files = {"run1.json": {"tps": 100.5}, "run2.json": {"tps": 104.5}}
    summary = {"summary.md": "| model | tps |\n|--|--|\n| a | 102.5 |\n"}
    assert read(folder("r", files | summary))["results"] == {"tps": 102.5}


def test_the_tasks_of_two_job_arrays_align():
    def run(job, values):
        return folder(f"j{job}", {f"slurm-{job}_{i}.out": {"tps": v} for i, v in enumerate(values)})

    verdict = gate(run(7701, (100, 101, 102)), run(7850, (20, 101, 102)))
    assert verdict.row("tps[file=slurm-0]")["values"] == [100, 20]


def items(name, failed=(), absent=()):
    rows = [
        {"id": f"q{i}", "score": None if i in failed else i % 2, "error": "oom" * (i in failed)}
        for i in range(100)
        if i not in absent
    ]
    return write(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def test_max_failed_allows_an_item_that_failed_with_no_result():
    base, head = items("base"), items("head", failed=[4])
    assert gate(base, head)["decision"] == "incomplete"
    assert gate(base, head, "--max-failed", "5%")["decision"] == "pass"
    many, fewer = items("many", failed=range(9)), items("fewer", failed=[4], absent=[7])
    assert gate(base, many, "--max-failed", "5%")["decision"] == "incomplete"
    assert gate(base, fewer, "--max-failed", "5%")["decision"] == "incomparable"
