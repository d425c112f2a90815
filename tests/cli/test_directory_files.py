"""Which files of a directory are repeats, which are left out, and which stop a pass."""

import gzip
import json
import pickle
import re
from pathlib import Path

import pytest

from producers import flat, launches, reasons, text_of
from support import folder, gate, refusal, reproaudit, validated, write


def read(*arguments):
    """The record and the notes."""
    result = reproaudit("import", *arguments)
    assert result.returncode == 0, result.stderr
    return validated(result.stdout, "run"), result.stderr


def with_values(names, values, metric="tps"):
    return {name: {metric: value} for name, value in zip(names.split(), values, strict=False)}


CLOSE = (100, 101, 102)
FAR = (20, 350, 2000)


@pytest.mark.parametrize(
    "names",
    [
        "run1.json run2.json run7.json",
        "rep_01/out.json rep_02/out.json rep_03/out.json",
        "eval-seed0.json eval-seed42.json eval-seed=1234.json",
        "cuda.json cuda-rerun.json cuda-trial-3.json",
        "x_2026-05-03T10-00-00.123456.json x_20260504-101500.json x_1778000000.json",
        "2026-05-03/10-00-00/r.json 2026-05-03/11-30-00/r.json 2026-05-04/09-00-00/r.json",
    ],
)
def test_a_counter_or_a_timestamp_shows_repeats_whatever_their_values(names):
    record, notes = read(folder("r", with_values(names, FAR)))
    assert (record["results"], notes) == ({"tps": 790}, "")


@pytest.mark.parametrize(
    "names",
    [
        "1.json 2.json 3.json",
        "0/results.json 1/results.json 2/results.json",
        "results.json results-1.json results-2.json",
        "cuda-1.json cuda-2.json cuda-3.json",
        "nightly-2026-05-01.json nightly-2026-05-02.json nightly-2026-05-09.json",
        "slurm-7701.out slurm-7750.out slurm-7803.out",
    ],
)
def test_bare_numbers_show_repeats_only_if_the_values_are_close(names):
    record, notes = read(folder("close", with_values(names, CLOSE)))
    assert sorted(launches(record, "tps")) == list(CLOSE)
    assert "read as repeats" in notes
    assert "--fields" in notes
    assert sorted(read(folder("far", with_values(names, FAR)))[0]["results"].values()) == list(FAR)


@pytest.mark.parametrize(
    "names",
    [
        "bench_1.json bench_2.json bench_4.json",
        "a.json b.json c.json",
        "model-1.json model-2.json model-3.json",
        "llama-2.json llama-3.json llama-4.json",
        "llama-3.1.json llama-3.2.json llama-3.3.json",
        "lora-r8.json lora-r16.json lora-r32.json",
        "threads/1.json threads/2.json threads/3.json",
        "out.1 out.8 out.cuda",
        "x_20260503_512.json x_20260503_1024.json x_20260503_2048.json",
    ],
)
def test_other_files_stay_apart_even_if_their_values_are_close(names):
    record, notes = read(folder("r", with_values(names, CLOSE)))
    assert sorted(record["results"].values()) == list(CLOSE)
    assert "kept apart" in notes
    assert "--fields" in notes


@pytest.mark.parametrize(
    "names",
    ["phi-1.json phi-2.json", "anli_r1.json anli_r2.json", "m-2024-05-13.json m-2024-08-06.json"],
)
def test_one_files_gain_does_not_hide_anothers_loss(names):
    base = folder("base", with_values(names, (0.8, 0.75), "accuracy"))
    head = folder("head", with_values(names, (0.75, 0.8), "accuracy"))
    assert gate(base, head)["decision"] == "regression"


def test_naming_the_model_does_not_make_files_repeats():
    files = {f"{n}.json": {"model": "m", "tps": v} for n, v in (("cuda", 100), ("rocm", 101))}
    assert read(folder("r", files))[0]["results"] == {"tps[file=cuda]": 100, "tps[file=rocm]": 101}


def test_a_known_program_that_recorded_the_same_setup_twice_gave_repeats():
    text = text_of("llama-bench.json")
    record, notes = read(folder("r", {"morning.json": text, "evening.json": text}))
    assert flat(record["results"]) == flat(read("r/morning.json")[0]["results"])
    assert "same settings" in notes


@pytest.mark.parametrize("worse", ["base", "head"])
def test_files_that_one_run_keeps_apart_stay_apart_in_the_other(worse):
    runs = [
        folder(name, with_values("1.json 2.json", (100, 40 if name == worse else 101)))
        for name in ("base", "head")
    ]
    assert [row["name"] for row in gate(*runs)["quantities"]] == ["tps[file=1]", "tps[file=2]"]


def test_runs_align_although_their_dates_and_counters_differ():
    def run(name, day, time, speeds):
        names = f"{day}/bench_1.json {day}/bench_8_{time}.json {day}/bench_8_{time}_run2.json"
        return folder(name, with_values(names, speeds))

    base = run("base", "2026-05-03", "20260503T101500Z", (50, 400, 401))
    verdict = gate(base, run("head", "2026-06-01", "20260601T080000Z", (20, 400, 401)))
    assert {row["name"] for row in verdict["quantities"]} == {
        "tps[file=bench-1]",
        "tps[file=bench-8]",
    }
    assert verdict.row("tps[file=bench-1]")["outcome"] == "regression"


def test_named_files_with_one_name_are_told_apart_by_their_folders():
    folder("r", with_values("cuda/x.json rocm/x.json", CLOSE))
    record, _ = read("r/cuda/x.json", "r/rocm/x.json")
    assert record["results"] == {"tps[file=cuda-x]": 100, "tps[file=rocm-x]": 101}


GOOD = {"qa.json": {"accuracy": 0.8}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("math.json.gz", gzip.compress(b'{"accuracy": 0.1}', mtime=0)[:-12]),
        ("math.7z", b"7z\xbc\xaf\x27\x1c\x00\x04"),
        ("math", gzip.compress(b'{"accuracy": 0.1}', mtime=0)[:-12]),
        ("math.parquet", b"PAR1\x15\x04\x00"),
        ("math.dump", pickle.dumps({"accuracy": 0.1}, protocol=4)),
        ("math.yaml", "math:\n  wobble: 0.1\n"),
        ("math.xml", "<r><accuracy>1</accuracy></r>\n"),
        ("math.txt", "Evaluation of math\naccuracy = 0.1\n"),
        ("math.json", {}),
        ("math.json", []),
        ("math.json", {"model": "m", "results": {}}),
        ("math.json", [0.1, 0.2]),
        ("math.csv", "model,threads,wobble\nm,4,\nm,8,\n"),
        ("math.tsv", ""),
        ("qa-2.json", {"model": "m"}),
        ("qa-2.json", {"status": "ok"}),
        ("results.txt", ""),
        ("results.json.tmp", '{"accuracy": 0.'),
        ("job.out", 'starting\n{"accuracy": 0.'),
        ("slurm-1.out", "slurmstepd: error: Detected 1 oom_kill event\ncleaning up\n"),
        ("job.o123", "=>> PBS: job killed: walltime 61 exceeded limit 60\n"),
        ("logs/worker", "starting\nRuntimeError: no device\n"),
        ("ci.log", "starting\nProcess completed with exit code 137.\nuploading\n"),
        ("ci.log", "Error: The operation was canceled.\nCleaning up\nUploading\n"),
        ("nohup.out", "step 1\nKeyboardInterrupt\n"),
        ("math.json", {"model": "m", "metrics": {}}),
        ("job.log", "{'port': 8000}\nSegmentation fault\n"),
        ("job.log", '{"level": "fatal", "msg": "no device", "pid": 7}\n'),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_missing_evidence_stops_a_pass_until_the_file_is_excluded(name, content):
    runs = folder("base", GOOD), folder("head", GOOD | {name: content})
    result = reproaudit("gate", *runs, "--format", "json")
    assert result.returncode == 4
    assert f"--exclude '{name}'" in json.loads(result.stdout)["reason"]
    assert reproaudit("gate", *runs, "--exclude", name).returncode == 0


def test_a_job_that_was_cancelled_after_its_results_stops_a_pass():
    log = '{"tps": 5}\nslurmstepd: error: *** JOB 1 ON n CANCELLED AT 2026-03-01T10:00:00 ***\n'
    assert "CANCELLED" in reasons(read(folder("r", {"job.out": log}))[0])


def test_a_link_to_a_folder_stops_a_pass_unless_that_folder_is_read_anyway():
    path = folder("r", {"run1/qa.json": {"accuracy": 0.8}})
    (path / "latest").symlink_to("run1")
    assert reasons(read(path)[0]) == ""
    (path / "more").symlink_to(folder("elsewhere", GOOD).resolve())
    assert "--exclude 'more'" in reasons(read(path)[0])


HARMLESS = {
    "README.md": 'It prints:\n```\n{"accuracy": 0.5}\n```\nKilled jobs are retried.\n',
    "notes.md": "Traceback (most recent call last) means that it broke.\n",
    "eval.py": 'OPTIONS = \\\n{"accuracy": 1}\n',
    "submit": "#!/bin/sh\necho Segmentation fault\n",
    "requirements.txt": "numpy==1.26\n",
    "model/tokenizer.json": {"model": {"vocab": {"accuracy": 7}}},
    "model/tokenizer_config.json": {"errors": "replace", "model_max_length": 8},
    "model/pytorch_model.bin": b"PK\x03\x04\x00",
    "model/optimizer.pt": b"PK\x03\x04\x00",
    "config.yaml": "lr: 0.001\nwarmup_seconds: 5\n",
    "job.yaml": "name: nightly\nnodes: 2\n",
    "prompts.json": ["a", "b"],
    "prompts.csv": "id,prompt\n1,a\n2,b\n",
    "plot.png": b"\x89PNG\x00",
    "empty.err": "",
    "server.log": "{'port': 8000}\nERROR retrying\nthroughput: 12.5 tokens/s\nstopped\n",
    "app.log": '{"level": "info", "msg": "ready", "latency_ms": 3}\n',
    "timed.log": "".join(f"2026-05-03 10:00:0{i},12{i} INFO step {i}\n" for i in range(5)),
    "startup.log": 'starting with\n{"host": "h", "max_model_len": 4096}\nready\n',
    "slurm-1.out": "done: 12 passed, 0 failed\n",
    "slurm-3.out": "time limit: 2 h\nWARNING request cancelled\nERROR no cache\ndone\n",
    "slurm-2.out": "finished with exit code 0, error rate 0.1, errors: 0\n",
}


def test_harmless_files_are_listed_and_do_not_stop_a_pass():
    record, notes = read(folder("r", GOOD | HARMLESS))
    assert (record["results"], reasons(record)) == ({"accuracy": 0.8}, "")
    assert record["logs"]["passed_over"] == sorted(HARMLESS)
    assert "no results were taken from README.md" in notes


def test_a_configuration_is_context_unless_it_is_included_by_name():
    config = {"architectures": ["Demo"], "hidden_size": 4096, "aux_loss_coef": 0.01}
    path = folder("r", GOOD | {"config.json": config, "train_args.json": {"lora_rank": 8}})
    record, notes = read(path)
    assert record["results"] == {"accuracy": 0.8}
    assert (record["settings"]["hidden_size"], record["settings"]["lora_rank"]) == (4096, 8)
    assert "--include" in notes
    assert read(path, "--include", "*", "--include", "config.json")[0]["results"]["aux_loss_coef"]


def test_the_name_of_a_configuration_excuses_no_metric_and_no_failure():
    files = {"best_config.json": {"f1": 0.5}, "meta.json": {"status": "failed", "lora_rank": 8}}
    record, _ = read(folder("r", GOOD | files))
    assert (record["results"]["f1"], record["status"]) == (0.5, "failed")


def test_a_folders_configuration_tells_it_from_another_folder():
    def run(name, ranks):
        files = with_values("run1/out.json run2/out.json", (20, 400))
        for i, rank in enumerate(ranks, 1):
            files[f"run{i}/config.json"] = {"lora_rank": rank, "seed": i, "run_name": f"n{i}"}
        return read(folder(name, files))[0]["results"]

    assert run("sweep", (8, 64)) == {"tps[lora_rank=8]": 20, "tps[lora_rank=64]": 400}
    assert run("repeats", (8, 8)) == {"tps": 210}


def test_a_bundle_is_not_read_as_measurements():
    runs = [write(f"r{i}.json", {"accuracy": 0.8}) for i in (1, 2)]
    reproaudit("audit", *runs, "--bundle", "published")
    assert "published/records" in refusal("audit", "published", runs[1])
    path = folder("r", GOOD | {"verdict.csv": Path("published/verdict.csv").read_text()})
    Path("published").rename(path / "published")
    assert read(path)[0]["results"] == {"accuracy": 0.8}


TREE = {
    "vllm/load01.json": {"tps": 50},
    "vllm/load08.json": {"tps": 300},
    "tgi/load01.json": {"tps": 40},
    "qa.json": {"accuracy": 0.8},
}


@pytest.mark.parametrize(
    ("flags", "excluded"),
    [
        (["--exclude", "vllm"], ["vllm/load01.json", "vllm/load08.json"]),
        (["--exclude", "load01.json"], ["tgi/load01.json", "vllm/load01.json"]),
        (["--include", "*/load*", "--exclude", "./tgi/"], ["qa.json", "tgi/load01.json"]),
    ],
)
def test_excluded_files_are_listed(flags, excluded):
    record, _ = read(folder("r", TREE), *flags)
    assert record["logs"]["excluded"] == excluded
    assert sorted(record["results"].values()) == sorted(
        value for name in TREE.keys() - excluded for value in TREE[name].values()
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--exclude", "*.yaml"], "--exclude '*.yaml' matches no file"),
        (["--include", "*.json", "--include", "llm/*"], "--include 'llm/*' matches no file"),
        (["--fields", "oad{load}.json"], "matches no file"),
        (["--fields", "load{load.json"], "braces"),
        (["--fields", "{a}/{a}.json"], "twice"),
        (["--exclude", "*"], "contains no results"),
    ],
)
def test_a_choice_that_cannot_be_meant_is_refused(flags, message):
    assert message in refusal("gate", folder("base", TREE), folder("head", TREE), *flags)


def test_fields_come_from_the_end_of_the_path_and_other_files_are_still_read():
    record, notes = read(folder("r", TREE), "--fields", "{engine}/load{load}.json")
    assert record["results"] == {
        "tps[engine=vllm,load=1]": 50,
        "tps[engine=vllm,load=8]": 300,
        "tps[engine=tgi,load=1]": 40,
        "accuracy": 0.8,
    }
    assert "--fields does not match qa.json" in notes


def test_fields_align_runs_whose_files_have_different_names():
    base = folder("base", with_values("v1-0-cuda.json v1-0-rocm.json", (100, 50)))
    head = folder("head", with_values("new-cuda.json new-rocm.json", (100, 20)))
    verdict = gate(base, head, "--fields", "*-{backend}.json")
    assert verdict.row("tps[backend=rocm]")["values"] == [50, 20]
    assert verdict["decision"] == "regression"


def test_the_field_run_marks_repeats_and_a_star_averages_nothing_away():
    path = folder("r", with_values("x-one.json x-two.json", (20, 400)))
    assert read(path, "--fields", "x-{run}.json")[0]["results"] == {"tps": 210}
    assert sorted(read(path, "--fields", "{name}-*.json")[0]["results"].values()) == [20, 400]


def test_a_field_from_the_path_does_not_hide_what_the_file_says():
    def run(name, size):
        return folder(name, {f"{c}.json": {"ctx": size, "ppl": 9.5} for c in ("short", "long")})

    verdict = gate(run("base", 512), run("head", 256), "--fields", "{ctx}.json")
    assert verdict["decision"] == "incomparable"


def test_counts_of_failed_requests_survive_merging():
    failure = {"reason": "timeouts", "failed": 1, "attempted": 200}
    files = GOOD | {"x.json": {"results": {"tps": 5}, "failures": [failure]}}
    assert read(folder("r", files))[0]["failures"] == [failure | {"reason": "x.json: timeouts"}]


def text_view(*arguments):
    """The rows of `import --format text`, split into their cells."""
    lines = reproaudit("import", *arguments, "--format", "text").stdout.splitlines()
    assert max(map(len, lines)) <= 100
    return [re.split(r" {2,}", line) for line in lines]


def test_the_text_view_says_what_became_of_every_file():
    others = {"README.md": "# A\n", "m.7z": b"7z\xbc\xaf", "old.csv": "", ".DS_Store": ""}
    files = with_values("a.json b.json", CLOSE) | {"config.json": {"lora_rank": 8}} | others
    rows = text_view(folder("r", files), "--exclude", "old.csv")
    for row in (
        ["JSON object", "a.json, b.json"],
        ["context: configuration", "config.json"],
        ["left out: not chosen", "old.csv"],
        ["left out: hidden", ".DS_Store"],
        ["left out: document or picture", "README.md"],
        ["failure: cannot be unpacked", "m.7z"],
        ["row field", "file"],
        ["Notes (2)"],
    ):
        assert row in rows


def test_the_text_view_shows_every_metric_before_further_rows_of_one():
    files = with_values(" ".join(f"m{i}.json" for i in range(40)), range(1, 41))
    rows = text_view(folder("r", files | {"z.json": {"wobble": 3}}), "--better", "wobble=lower")
    assert ["wobble", "3", "unknown", "lower (policy)", "1"] in rows


def test_the_text_view_says_what_became_of_every_column():
    table = (
        "model,threads,rep,tg_tps,tg_stddev,notes\n"
        "a,4,1,50.5,0.31,warm\na,4,2,51.5,0.27,warm\na,8,1,80.25,0.44,warm\n"
    )
    rows = text_view(write("sweep.csv", table))
    start = rows.index(["Columns and keys"]) + 2
    assert rows[start : start + 6] == [
        ["row field", "threads"],
        ["result", "tg_tps"],
        ["spread or detail of a result", "tg_stddev"],
        ["context", "model"],
        ["number of the repeat", "rep"],
        ["left out: note, time or status", "notes"],
    ]
