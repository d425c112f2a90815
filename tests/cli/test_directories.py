"""Merging several files, or a directory, into one run."""

import os

import pytest

from producers import as_lines, flat, launches, lines_of, reasons, text_of
from support import audit, folder, imported, refusal, reproaudit, shared, validated, write


def import_with_stderr(path):
    result = reproaudit("import", path)
    assert result.returncode == 0, result.stderr
    return validated(result.stdout, "run"), result.stderr


def test_repeats_become_launches_and_other_results_are_merged():
    files = {
        "speed-1.json": {"threads": 4, "tps": 10.5, "started_at": "2026-05-03T12:00:00+02:00"},
        "speed-run2.json": {"threads": 4, "tps": 11.5, "started_at": "2026-05-03T11:00:00Z"},
        "quality/ppl.csv": "ctx,ppl\n512,9.5\n",
    }
    record = imported(folder("r1", files))
    assert flat(record["results"]) == {"tps": 11, "ppl": 9.5}
    assert launches(record, "tps") == [10.5, 11.5]
    assert record["settings"] == {"threads": 4, "ctx": 512}
    assert (record["id"], record["started_at"]) == ("r1", "2026-05-03T12:00:00+02:00")


def test_files_that_differ_in_a_setting_are_never_averaged():
    files = {"a.json": {"model": "m", "tps": 10.5}, "b.json": {"model": "n", "tps": 20.5}}
    assert imported(folder("r1", files))["results"] == {"tps[model=m]": 10.5, "tps[model=n]": 20.5}


@pytest.mark.parametrize("names", [("ppl-f16", "ppl-q4"), ("ctx-512", "ctx-1024")])
def test_files_that_do_not_name_their_model_are_distinguished_by_file_name(names):
    files = {f"{names[0]}.json": {"ppl": 9.5}, f"{names[1]}-r1.json": {"ppl": 9.75}}
    assert imported(folder("r1", files))["results"] == {
        f"ppl[file={names[0]}]": 9.5,
        f"ppl[file={names[1]}]": 9.75,
    }


def test_the_context_of_one_file_does_not_hide_that_of_another():
    def run(name, ppl_ctx, kld_ctx):
        files = {"p.json": {"ctx": ppl_ctx, "ppl": 9.5}, "k.json": {"ctx": kld_ctx, "kld": 0.5}}
        return folder(name, files)

    first = run("first", 512, 256)
    assert audit(first, run("same", 512, 256))["decision"] == "reproduced"
    for name, contexts in {"a": (512, 512), "b": (256, 256), "c": (256, 512)}.items():
        assert audit(first, run(name, *contexts))["decision"] == "incomparable"


def test_a_setting_that_varies_with_the_model_is_still_compared():
    def run(name, *contexts):
        pairs = zip("ab", contexts, strict=True)
        return folder(name, {f"{m}.json": {"model": m, "ctx": c, "ppl": 9.5} for m, c in pairs})

    first = run("first", 512, 256)
    assert imported(first)["results"].keys() == {"ppl[model=a]", "ppl[model=b]"}
    assert audit(first, run("swapped", 256, 512))["decision"] == "incomparable"


def test_files_without_results_are_listed_as_skipped():
    others = {
        "README.md": "| gpu | count |\n|--|--|\n| x | 2 |\n",
        "model.gguf": b"GGUF\0\xff",
        "run.sh": "main()\n{\n",
        "policy.json": {"schema": "reproaudit.policy/1"},
        "server.log": "listening\n",
    }
    path = folder("r1", others | {"r.json": {"ppl": 9.5}, ".hidden.json": {"ppl": 1}})
    os.mkfifo(path / "pipe")
    record, notice = import_with_stderr(path)
    assert (record["results"], reasons(record)) == ({"ppl": 9.5}, "")
    assert record["logs"]["passed_over"] == sorted([*others, "pipe"])
    assert "no results were taken from README.md, model.gguf, pipe and 3 more" in notice


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.json", '{"tps": 1'),
        ("empty.json", ""),
        ("header.csv", "model,tps\n"),
        ("powershell.txt", "tps\n1\n".encode("utf-16")),
        ("job.log", "Traceback (most recent call last):\n"),
        ("failed.json", {"results": {}, "failures": ["out of memory"]}),
    ],
)
def test_a_broken_file_is_a_failure(name, content):
    runs = [folder(run, {"good.json": {"ppl": 9.5}, name: content}) for run in ("r1", "r2")]
    assert reasons(imported(runs[0])).startswith(f"{name}: ")
    assert audit(*runs)["decision"] == "incomplete"


@pytest.mark.parametrize("good", ["complete", "succeeded", "pass", "valid", "Partial"])
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_failed_status_overrides_a_successful_one(good, names):
    runs = {"status": "failed", "ppl": 1}, {"status": good, "kld": 1}
    files = {f"{name}.json": run for name, run in zip(names, runs, strict=True)}
    assert imported(folder("r1", files))["status"] == "failed"


def test_a_directory_with_nothing_to_read_is_refused():
    assert "r1: contains no results" in refusal("import", folder("r1", {"notes.txt": "hello\n"}))
    assert "r2/cut.json: line 1" in refusal("import", folder("r2", {"cut.json": "{"}))


def test_output_may_not_be_written_inside_the_input_directory():
    path = folder("r1", {"r.json": {"ppl": 9.5}})
    assert "inside the input r1" in refusal("import", path, "-o", "r1/r.json")
    assert reproaudit("import", path, "-o", "r1.json").returncode == 0


def test_stdout_and_stderr_files_of_a_launch_are_read_as_one_log():
    *start, last = text_of("perplexity.log.txt").partition("Final estimate")
    files = {"ppl.stderr.txt": start[0], "ppl.stdout.txt": start[1] + last}
    combined = imported(write("combined.log", text_of("perplexity.log.txt")))
    assert imported(folder("r1", files)) == combined | {"id": "r1"}


def test_item_outcomes_from_samples_are_attached_to_the_matching_score():
    name = "samples_quiz_2026-05-03T10-00-00.000000.jsonl"
    samples = as_lines(lines_of("lm-eval-samples.jsonl"))
    alone = imported(write(name, samples))
    test, value = next(iter(flat(alone["results"]).items()))
    record = imported(folder("r1", {name: samples, "scores.json": {"results": {test: value}}}))
    assert flat(record["results"])[test] == value
    assert record["quantities"][test]["items"] == alone["quantities"][test]["items"]


def test_results_and_their_samples_are_one_measurement_and_need_no_digest():
    name = "samples_quiz_2026-05-03T10-00-00.000000.jsonl"
    samples = as_lines(lines_of("lm-eval-corpus-samples.jsonl"))
    scores = {"results": {"quiz": {"f1": 2 / 3, "bleu": 31.5}}}
    record = imported(folder("r1", {name: samples, "scores.json": scores}))
    assert {"f1": 2 / 3, "bleu": 31.5}.items() <= record["results"]["quiz"].items()
    assert record["workload"] == {"quiz.items": 2}


def test_import_merges_files_the_same_way_in_any_order():
    a = write("run1.json", {"id": "x", "tps": 10.5})
    b = write("run2.json", {"id": "y", "tps": 11.5, "ppl": 9.5})
    record = imported(a, b)
    assert record["results"] == {"tps": 11, "ppl": 9.5}
    assert imported(b, a) | {"id": record["id"]} == record
    assert "c.json: " in refusal("import", a, write("c.json", "{"))


def test_real_launches_of_two_models_are_not_averaged():
    runs = [shared(f"llamacpp/b9222/{name}") for name in ("r1", "r2")]
    verdict = audit(*runs)
    assert verdict.row("ppl[file=ppl-f16,ppl_chunks=13]")["values"] == [9.328, 9.328]
    assert verdict.row("ppl[file=ppl-q4-k-m,ppl_chunks=13]")["values"] == [9.4077, 9.4077]
    assert verdict["decision"] != "reproduced"  # one launch in each ended early


def test_real_repeats_are_launches():
    record, _ = import_with_stderr(shared("llamacpp/noise"))
    assert (len(launches(record, "tg128_tps")), reasons(record)) == (24, "")
