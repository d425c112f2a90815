"""The readers of named producers, on files that other people published and on real llama.cpp."""

import csv
import math
import re
import statistics

import pytest

from producers import SAMPLES, flat, launches, read
from support import audit, imported, refusal, reproaudit, shared, validated, write

PATTERNS = [
    "bfcl-results/*/*_score.json",
    "google-benchmark/*",
    "hyperfine/*",
    "llama-bench-csv/coder*",
    "llama-bench-json*/*",
    "llama-bench-md/*",
    "llama-perplexity/*",
    "lm-eval-*/*",
    "mlperf/*",
    "sglang/*",
    "vllm-*/*",
]

# Of the published values, these are text, settings or not numbers.
NOT_TAKEN = r'doc_hash|"Result is"|request_rate|(f1|mae)_stderr'


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for each in value for number in numbers_in(each)]
    return [value] if isinstance(value, int | float) else []


def spreads_of(record):
    """The deviations that a record gives as lists of samples."""
    lists = [
        samples
        for each in record.get("rounds", [])
        for samples in flat(each["results"]).values()
        if isinstance(samples, list)
    ]
    return [statistics.stdev(samples) for samples in lists]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_published_values_are_found(pattern):
    public = shared("public")
    with (public / "EXPECTED.tsv").open(encoding="utf-8") as table:
        expected = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    paths = sorted(public.glob(pattern))
    assert paths
    for path in paths:
        record = imported(path)
        assert "failures" not in record, path
        assert read(record, "again") == record, path
        for row in expected:
            if public / row["file"] != path or re.search(NOT_TAKEN, row["quantity"]):
                continue
            value = float(row["value"])
            if math.isinf(value):
                assert "inf" in flat(record["results"]).values(), row
            elif value != 0:
                # Samples are printed with six digits, so their deviation has fewer.
                assert pytest.approx(value, rel=1e-12) in numbers_in(record) or (
                    "stddev" in row["quantity"]
                    and pytest.approx(value, rel=1e-3) in spreads_of(record)
                ), row


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("bfcl-data/*.json", "BFCL's questions"),
        ("bfcl-data/possible_answer/*", "BFCL's expected answers"),
        ("bfcl-results/*/*_result.json", "BFCL's raw replies"),
        ("llama-bench-csv/header-only.csv", "no rows"),
    ],
)
def test_published_files_without_results_are_refused_by_cause(pattern, cause):
    paths = sorted(shared("public").glob(pattern))
    assert paths
    for path in paths:
        assert cause in refusal("import", path)


def test_our_own_samples_import_twice_without_change():
    for path in sorted(SAMPLES.iterdir()):
        record = imported(path)
        assert read(record) == record, path


def streams(stderr):
    """A launch's output as people save it: either stream, or both in either order."""
    [stdout] = stderr.parent.glob(stderr.name.replace("stderr.txt", "stdout.*"))
    out, err = stdout.read_bytes(), stderr.read_bytes()
    return {"stdout": out, "stderr": err, "out+err": out + err, "err+out": err + out}


def is_usable(content):
    result = reproaudit("import", write("output", content))
    if result.returncode != 0:
        return False
    record = validated(result.stdout, "run")
    values = flat(record["results"]).values()
    return "failures" not in record and all(isinstance(each, int | float) for each in values)


def test_no_failed_llama_cpp_launch_gives_a_usable_result():
    # These two ended with a final, finite result: only the command was not what was meant.
    whole = {"kld-other-corpus-ignored": "stderr", "ppl-more-chunks-than-text": "stdout"}
    folder = shared("llamacpp")
    paths = [*folder.glob("*/fail/*.stderr.txt"), *folder.glob("*/lost-output/*.stderr.txt")]
    assert len(paths) > 30
    for path in paths:
        useless = whole.get(path.name.removesuffix(".stderr.txt"))
        for stream, content in streams(path).items():
            assert is_usable(content) == (useless not in (None, stream)), (path, stream)


@pytest.mark.parametrize("build", ["b5649", "b9222/r1"])
def test_whole_llama_cpp_launches_read_the_same_in_either_order(build):
    folder = shared("llamacpp") / build
    for name in ("ppl-f16", "kld-compare-q4_k_m", "hellaswag-f16"):
        saved = streams(folder / f"{name}.stderr.txt")
        assert is_usable(saved["out+err"]), name
        assert read(saved["out+err"])["results"] == read(saved["err+out"])["results"]
    for path in folder.glob("bench-*.stdout.*"):
        record = imported(path)
        assert list(record["results"]) == ["pp512_tps", "tg128_tps"]
        assert len(launches(record, "tg128_tps")) == 1


def test_reruns_of_llama_bench_get_the_verdicts_that_their_owner_would_give():
    def csv_of(name):
        return shared(f"public/llama-bench-csv/coder30b-b9010-{name}.csv")

    assert audit(csv_of("run1"), csv_of("run2"))["decision"] == "reproduced"
    later = audit(csv_of("run1"), csv_of("four-days-later"))
    assert later["decision"] == later.row("tg128_tps")["outcome"] == "capability_gap"
    assert later.row("pp512_tps")["pass"]


def test_reruns_of_lm_eval_reproduce_with_a_perplexity_that_is_not_identical():
    verdict = audit(*sorted(shared("public/lm-eval-results-0.4").glob("rwkv7-lambada-?.json")))
    assert verdict["decision"] == "reproduced"
    assert "lambada_openai.perplexity" in verdict.finding("not_identical")["message"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_an_imported_record_gets_the_verdict_of_its_source(pattern):
    paths = sorted(shared("public").glob(pattern))[:2]
    records = [write(f"{i}.json", imported(path)) for i, path in enumerate(paths)]
    assert audit(*records) == audit(*paths)
