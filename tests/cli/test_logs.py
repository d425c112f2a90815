"""llama-perplexity's logs and MLPerf's summaries."""

import pytest

from producers import SAMPLES, flat, read, reasons, text_of
from support import imported, refusal, reproaudit, validated, write

PERPLEXITY = text_of("perplexity.log.txt")
KLD = text_of("kld.log.txt")
HELLASWAG = text_of("hellaswag.log.txt")
MLPERF = text_of("mlperf.txt")


def test_a_perplexity_log_gives_its_estimate_and_load_time_and_nothing_incidental():
    record = read(PERPLEXITY)
    assert record["results"] == {"ppl": 7.5125, "load_time_ms": 250.75}
    assert record["quantities"]["ppl"] == {"kind": "perplexity", "stderr": 0.125}
    assert record["workload"] == {"ppl_chunks": 3, "ppl_ctx": 512}
    assert record["model"] == {"model_filename": "demo-Q8_0.gguf"}
    assert reasons(record) == ""


def test_the_estimate_may_name_its_chunks_and_stand_in_mid_line():
    record = read("ETA 0.00.816.208 I Final estimate: PPL over 9 chunks for n_ctx=64 = 5.5 +/- 0.1")
    assert record["results"] == {"ppl": 5.5}
    assert record["workload"] == {"ppl_chunks": 9, "ppl_ctx": 64}


@pytest.mark.parametrize("sign", ["±", "+/-", "┬▒"])
def test_a_kld_log_gives_the_names_of_our_own_records(sign):
    record = read(KLD.replace("±", sign))
    assert record["results"]["kld"] == {
        "mean": 0.0125,
        "median": 0.004,
        "p99": 0.25,
        "max": 1.5,
        "same_top_pct": 95.5,
        "delta_p_rms": 2.5,
        "ppl": 7.9,
        "ppl_ref": 7.8,
    }
    assert record["workload"] == {"kld_chunks": 2, "kld_ctx": 512}
    assert reasons(record) == ""


@pytest.mark.parametrize("start", ["build:", "task\t"], ids=["both streams", "stdout"])
def test_hellaswag_outcomes_follow_from_the_running_accuracy(start):
    record = read(HELLASWAG[HELLASWAG.index(start) :])
    assert record["results"]["hellaswag"] == {"acc_norm": 75}
    score = record["quantities"]["hellaswag.acc_norm"]
    assert score["items"] == {"1": 1, "2": 0, "3": 1, "4": 1}
    assert (score["passed"], score["total"]) == (3, 4)


@pytest.mark.parametrize(
    ("log", "last_line"),
    [
        (PERPLEXITY, "Final estimate"),
        (KLD, "Same top p:"),
        (HELLASWAG, "4\t75"),
        (HELLASWAG[HELLASWAG.index("task\t") :], "4\t75"),
    ],
    ids=["perplexity", "kld", "hellaswag", "hellaswag stdout"],
)
def test_a_log_without_its_last_result_records_a_failure(log, last_line):
    before, rest = log.split(last_line)
    assert "ended early" in reasons(read(before))
    assert "ended early" in reasons(read(before + last_line + rest[:6]))
    assert "ended early" in reasons(read(before + rest.split("\n", 2)[2]))


def test_the_last_chunk_is_not_taken_for_the_perplexity():
    record = read("[1]7.1000,[2]7.9000,\n\n")
    assert record["results"] == {}
    assert "only one of stdout and stderr" in reasons(record)


@pytest.mark.parametrize(
    "line",
    [
        "kl_divergence: inconsistent vocabulary (10 vs 12)",
        "hellaswag_score : number of lines in prompt not a multiple of 6.",
        "Exit status: 134",
    ],
)
def test_a_reported_error_is_a_failure_even_beside_a_result(line):
    assert line in reasons(read(KLD + line + "\n"))


def test_a_result_that_is_not_finite_is_kept_as_such():
    assert read(KLD.replace("7.800000", "-nan"))["results"]["kld"]["ppl_ref"] is None


def test_other_scores_and_peak_memory_are_read():
    log = "Final Winogrande score(50 tasks): 70.0000 +/- 6.5465\n"
    memory = "\tMaximum resident set size (kbytes): 4096\n"
    assert flat(read(log + memory)["results"]) == {"winogrande.acc": 70, "peak_rss_kib": 4096}


@pytest.mark.parametrize("log", [PERPLEXITY, KLD, HELLASWAG, MLPERF], ids=range(4))
def test_two_launches_in_one_log_are_refused(log):
    assert "a file of its own" in refusal("import", write("log", log + log))


@pytest.mark.parametrize(
    "log",
    [
        "llama_model_loader: loaded meta data\nmain: quantize time = 9.00 ms\n",
        "system_info: n_threads = 8\nmain: HTTP server is listening\n",
    ],
)
def test_the_log_of_a_tool_that_measures_nothing_does_not_fail_its_directory(log, tmp_path):
    write("ppl.log", PERPLEXITY)
    write("other.log", log)
    record = validated(reproaudit("import", tmp_path).stdout, "run")
    assert (record["results"]["ppl"], reasons(record)) == (7.5125, "")


def test_an_mlperf_server_summary_gives_its_rates_and_bounded_latencies():
    record = imported(SAMPLES / "mlperf.txt")
    assert record["results"] == {
        "scheduled_samples_per_second": 10.02,
        "completed_samples_per_second": 9.75,
        "completed_tokens_per_second": 2400.5,
        "mean_latency_ns": 3e9,
        "p99_latency_ns": 7e9,
        "mean_ttft_ns": 2e8,
        "p99_ttft_ns": 4.5e8,
        "mean_tpot_ns": 1.2e7,
        "p99_tpot_ns": 1.9e7,
    }
    assert record["workload"] == {"scenario": "Server", "mode": "PerformanceOnly", "target_qps": 10}
    assert record["settings"]["qsl_rng_seed"] == "1234567890123456789"
    assert reasons(record) == ""


@pytest.mark.parametrize(
    ("scenario", "headline", "name"),
    [
        ("Offline", "Samples per second: 1.5e+06", "samples_per_second"),
        ("SingleStream", "90.0th percentile latency (ns) : 1500000", "p90_latency_ns"),
        ("MultiStream", "99th percentile latency (ns) : 1500000", "p99_latency_ns"),
    ],
)
def test_the_mlperf_headline_depends_on_the_scenario(scenario, headline, name):
    record = read(MLPERF.replace(": Server", f": {scenario}\n{headline}"))
    assert record["results"][name] == 1.5e6
    assert "target_qps" not in record["workload"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (": VALID", ": INVALID", "INVALID"),
        ("No errors encountered during test.", "2 ERRORS encountered. See log.", "2 ERRORS"),
        ("No errors encountered during test.", "", "ends early"),
        ("10.02", "", "no number"),
    ],
)
def test_an_mlperf_summary_that_is_invalid_or_cut_records_a_failure(old, new, reason):
    assert reason in reasons(read(MLPERF.replace(old, new)))
