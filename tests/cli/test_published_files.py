"""The readers, tested on files that other people published and on real llama.cpp output."""

import csv
import re
import statistics

import pytest

from producers import SAMPLES, flat, launches, read, reasons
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

# Maps a value's description in EXPECTED.tsv to the name of the quantity that must have the value.
NAMES = [
    (r"accuracy \(first line\)", "accuracy"),
    (r"cpu_time of (.+?)(?:_mean)? \(ns\)", r"\1.cpu_time_ns"),
    (r"mean \(seconds\) .*", "wall_time_s"),
    (r"avg_ts .* n_prompt=0 n_gen=(\d+) .*", r"tg\1_tps"),
    (r"avg_ts .* n_prompt=(\d+) n_gen=0 .*", r"pp\1_tps"),
    (r"mean t/s .*, (\w+)\)", r"\1_tps"),
    (r"final perplexity estimate", "ppl"),
    (r"mean KL divergence", "kld.mean"),
    (r'"Same top p" .*', "kld.same_top_pct"),
    (r'task (\w+), key "(\w+)(?<!_stderr)(?:,none)?"', r"\1.\2"),
    (r"Scheduled samples per second", "scheduled_samples_per_second"),
    (r"90th percentile latency \(ns\)", "p90_latency_ns"),
    (r"99th percentile latency \(seconds\)", "p99_latency"),
    (r"(output_throughput|avg_latency|\w+_ms|tokens_per_second)\b.*", r"\1"),
]


def published(path):
    """The expected values for a file, by description. They were read without reproaudit."""
    public = shared("public")
    with (public / "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["quantity"]: row["value"] for row in rows if public / row["file"] == path}


def values_named(results, name):
    return [value for key, value in flat(results).items() if key.split("[")[0] == name]


def deviations_in(record):
    """Each result's standard deviation, stated or computed from its samples. 0 if unknown."""
    [launch] = record["rounds"]
    return [
        statistics.stdev(samples)
        if isinstance(samples, list)
        else launch.get("quantities", {}).get(name, {}).get("stddev", 0)
        for name, samples in launch["results"].items()
    ]


def candidates(record, description):
    """The values in `record` that could be the one that `description` refers to."""
    for pattern, name in NAMES:
        if match := re.fullmatch(pattern, description):
            return values_named(record["results"], match.expand(name))
    described = record["quantities"]
    if match := re.fullmatch(r'task (\w+), key "(\w+)_stderr.*', description):
        return [described[f"{match[1]}.{match[2]}"].get("stderr", "nan")]
    if match := re.fullmatch(r'"(\w+)" of the last line \(doc_id (\d+)\)', description):
        outcome = described[match[1]]["items"][match[2]]
        # An outcome that is not finite is stored as null. The mean shows whether it is inf or NaN.
        return [record["results"][match[1]] if outcome is None else outcome]
    if match := re.fullmatch(r"real_time of the first entry, (.+) \(ns\)", description):
        [samples] = values_named(record["rounds"][0]["results"], f"{match[1]}.real_time_ns")
        return samples[:1] if isinstance(samples, list) else [samples]
    lookups = {
        "correct_count": lambda: [described["accuracy"]["passed"]],
        "its +/-": lambda: [described["ppl"]["stderr"]],
        'first entry of "times"': lambda: list(record["rounds"][0]["results"].values())[-1:],
        "stddev_ts": lambda: deviations_in(record),
        "standard deviation": lambda: deviations_in(record),
        "request_rate": lambda: [record["rows"][-1]["fields"]["workload.request_rate"]],
        "total_num_tokens": lambda: [record["workload"]["total_num_tokens"]],
    }
    [lookup] = [lookup for start, lookup in lookups.items() if description.startswith(start)]
    return lookup()


def check_text(path, record, description, text):
    """A hash or status word is not stored literally, so check that changing it has an effect."""
    content = path.read_text(encoding="utf-8")
    assert text in content
    changed = read(content.replace(text, "IN" + text, 1))
    if description.startswith("doc_hash"):
        assert changed["workload"]["doc_hashes"] != record["workload"]["doc_hashes"]
    else:
        assert "INVALID" in reasons(changed)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_published_values_are_found(pattern):
    paths = sorted(shared("public").glob(pattern))
    assert paths
    for path in paths:
        record = imported(path)
        assert "failures" not in record, path
        assert read(record, "again") == record, path
        assert published(path), path
        for description, text in published(path).items():
            if description.startswith(("doc_hash", '"Result is"')):
                check_text(path, record, description, text)
                continue
            # Samples are printed with six digits, so their deviation has fewer.
            digits = 1e-3 if description.startswith("stddev") else 1e-12
            value = pytest.approx(float(text.replace("N/A", "nan")), rel=digits, nan_ok=True)
            assert value in map(float, candidates(record, description)), (path, description)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("bfcl-data/*.json", "BFCL's questions"),
        ("bfcl-data/possible_answer/*", "BFCL's expected answers"),
        ("llama-bench-csv/header-only.csv", "no rows"),
    ],
)
def test_published_files_without_results_are_refused_with_the_cause(pattern, cause):
    paths = sorted(shared("public").glob(pattern))
    assert paths
    for path in paths:
        assert cause in refusal("import", path)


def test_importing_an_imported_fixture_changes_nothing():
    for path in sorted(SAMPLES.iterdir()):
        record = imported(path)
        assert read(record) == record, path


def streams(stderr):
    """The ways to save a launch's output: either stream alone, or both in either order."""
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
    # These two launches ran the wrong command but did print a final, finite result. For each,
    # the value names the one stream that lacks the result.
    finished = {"kld-other-corpus-ignored": "stderr", "ppl-more-chunks-than-text": "stdout"}
    folder = shared("llamacpp")
    paths = [*folder.glob("*/fail/*.stderr.txt"), *folder.glob("*/lost-output/*.stderr.txt")]
    paths += folder.glob("*/norm/ppl-nan-*.stderr.txt")
    assert len(paths) > 30
    for path in paths:
        stream_without_result = finished.get(path.name.removesuffix(".stderr.txt"))
        for stream, content in streams(path).items():
            assert is_usable(content) == (stream_without_result not in (None, stream)), (
                path,
                stream,
            )


@pytest.mark.parametrize("build", ["b5649", "b9222/r1"])
def test_complete_llama_cpp_launches_read_the_same_in_either_stream_order(build):
    folder = shared("llamacpp") / build
    for name in ("ppl-f16", "kld-compare-q4_k_m", "hellaswag-f16"):
        saved = streams(folder / f"{name}.stderr.txt")
        assert is_usable(saved["out+err"]), name
        assert read(saved["out+err"])["results"] == read(saved["err+out"])["results"]
    for path in folder.glob("bench-*.stdout.*"):
        record = imported(path)
        assert list(record["results"]) == ["pp512_tps", "tg128_tps"]
        assert len(launches(record, "tg128_tps")) == 1


def test_published_reruns_of_llama_bench_get_the_expected_verdicts():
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
