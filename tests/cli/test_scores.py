"""The readers for lm-evaluation-harness and BFCL."""

import json
import math

import pytest

from producers import SAMPLES, as_lines, flat, json_of, lines_of, read, reasons, text_of
from support import audit, imported, refusal, shared, write


@pytest.mark.parametrize("name", ["lm-eval-0.3.json", "lm-eval-0.4.json"])
def test_both_versions_give_a_score_its_name_counts_and_standard_error(name):
    record = imported(SAMPLES / name)
    assert record["results"]["quiz"] == {"acc": 0.75}
    score = record["quantities"]["quiz.acc"]
    assert (score["passed"], score["total"]) == (6, 8)
    assert score["stderr"] == pytest.approx(math.sqrt(0.75 * 0.25 / 7))
    assert record["model"] == {"pretrained": "demo/model", "revision": "step10"}
    assert record["workload"]["quiz.version"] == 1


def test_results_include_filters_directions_and_context():
    record = imported(SAMPLES / "lm-eval-0.4.json")
    assert flat(record["results"]) == {
        "quiz.acc": 0.75,
        "sums.exact_match,strict-match": 0.5,
        "sums.mae": 2.5,
        "maths.exact_match,strict-match": 0.5,
    }
    assert record["quantities"]["sums.mae"]["better"] == "lower"
    assert "total" not in record["quantities"]["sums.mae"]
    assert record["started_at"] == "2026-03-01T10:00:00Z"
    assert record["machine"] == {"cpu": "Example CPU", "gpu": "Example GPU"}
    assert record["workload"]["sums.n_shot"] == 5


def test_only_a_sampled_task_and_its_groups_are_noisy():
    quantities = imported(SAMPLES / "lm-eval-0.4.json")["quantities"]
    not_noisy = [name for name, each in quantities.items() if each.get("expect") != "noisy"]
    assert not_noisy == ["quiz.acc"]


def test_an_unknown_metric_is_deterministic_and_has_no_direction():
    described = imported(SAMPLES / "lm-eval-0.3.json")["quantities"]["pairs.likelihood_difference"]
    assert described == {"expect": "deterministic", "stderr": 0.25}


def test_api_keys_stay_out_of_the_record():
    results = json_of("lm-eval-0.3.json")
    results["config"]["model_args"] = "model=m,api_key=hush,token=hush,tokenizer=t"
    record = read(results)
    assert "hush" not in json.dumps(record)
    assert record["settings"]["tokenizer"] == "t"


def test_a_predict_only_run_is_a_failure():
    assert "--predict_only" in reasons(read({"results": {"quiz": {"bypass,none": 999}}}))


def test_samples_give_each_outcome_and_match_the_results_file():
    name = "samples_quiz_2026-03-01T10-00-00.123456.jsonl"
    record = read(text_of("lm-eval-samples.jsonl"), name)
    reported = json_of("lm-eval-0.4.json")["results"]["quiz"]
    assert record["results"] == {"quiz": {"acc": reported["acc,none"]}}
    score = record["quantities"]["quiz.acc"]
    assert score["stderr"] == pytest.approx(reported["acc_stderr,none"])
    assert list(score["items"].values()) == [1, 0, 1, 1, 0, 1, 1, 1]
    assert record["workload"]["quiz.items"] == 8


def test_the_harness_output_directory_gives_each_score_once_with_its_items(tmp_path):
    write("results_2026-03-01T10-00-00.1.json", text_of("lm-eval-0.4.json"))
    write("samples_quiz_2026-03-01T10-00-00.1.jsonl", text_of("lm-eval-samples.jsonl"))
    record = imported(tmp_path)
    assert record["results"] == imported(SAMPLES / "lm-eval-0.4.json")["results"]
    assert len(record["quantities"]["quiz.acc"]["items"]) == 8


def test_samples_are_identified_by_their_documents_in_any_order():
    samples = lines_of("lm-eval-samples.jsonl")
    record = read(as_lines(samples))
    assert read(as_lines(samples[::-1])) == record
    samples[2]["doc_hash"], samples[3]["doc_hash"] = samples[3]["doc_hash"], samples[2]["doc_hash"]
    assert read(as_lines(samples))["workload"] != record["workload"]


def sample(doc_id, **members):
    return {"doc_id": doc_id, "filtered_resps": ["x"]} | members


@pytest.mark.parametrize(
    ("samples", "results"),
    [
        ([sample(0, em=True), sample(1, em=False)], {"em": 0.5}),
        ([sample(0, em="True"), sample(1, em="False")], {"em": 0.5}),
        ([sample(0, em=1), sample(1, em=[1, 1])], {"em": None}),
        ([sample(0, em=1, filter="a"), sample(0, em=0, filter="b")], {"em,a": 1, "em,b": 0}),
        ([sample(0, em=1), sample(0, em=0)], {"em": 1, "em,filter-2": 0}),
        ([sample(0, perplexity=-1), sample(1, perplexity=-3)], {"perplexity": math.exp(2)}),
        ([sample(0, mae=1), sample(1, mae=math.inf)], {"mae": "inf"}),
    ],
)
def test_samples_are_aggregated_as_the_harness_aggregates_them(samples, results):
    assert read(as_lines(samples))["results"] == results


TWO_CLASSES = list(zip([1, 0, 1, 1, 0, 1, 0], [1, 1, 0, 1, 0, 1, 1], strict=True))
FOUR_CLASSES = list(zip([0, 1, 2, 2, 1, 0, 2], [0, 2, 2, 1, 1, 3, 2], strict=True))


def samples_with(metric, corpus_inputs):
    return as_lines(
        sample(i, em=1, **{metric: corpus_input}) for i, corpus_input in enumerate(corpus_inputs)
    )


# The values of F1 and MCC are scikit-learn's.
@pytest.mark.parametrize(
    ("metric", "corpus_inputs", "value"),
    [
        ("f1", TWO_CLASSES, 0.6666666666666666),
        ("f1", [(True, 1), (False, 1)], 2 / 3),
        ("f1", [(0, 0)], 0),
        ("mcc", TWO_CLASSES, 0.09128709291752768),
        ("mcc", FOUR_CLASSES, 0.3941203906840411),
        ("mcc", [(0, 1), (1, 1)], 0),
        ("macro_f1", FOUR_CLASSES, 0.4583333333333333),
        ("f1_micro", FOUR_CLASSES, 0.5714285714285714),
        ("word_perplexity", [(-10, 4), (-20, 6)], math.exp(3)),
        ("byte_perplexity", [(-10, 40), (-20, 20)], math.exp(0.5)),
        ("bits_per_byte", [(-10, 40), (-20, 20)], 0.5 / math.log(2)),
        ("brier_score", [(0, [0.75, 0.25]), (1, "[5.e-01\n 5.e-01]")], (0.125 + 0.5) / 2),
    ],
)
def test_a_corpus_level_metric_is_computed_from_each_samples_input(metric, corpus_inputs, value):
    record = read(samples_with(metric, corpus_inputs))
    assert record["results"][metric] == pytest.approx(value, rel=1e-12)
    assert "status" not in record


@pytest.mark.parametrize("run", ["run1", "run2", "run4"])
def test_published_samples_give_the_scores_of_their_results_file(run):
    results = json.loads(
        shared(f"public/lm-eval-results-0.4/negotiationtom-{run}.json").read_text()
    )
    reported = results["results"]["negotiationtom_intention"]
    record = imported(shared(f"public/lm-eval-samples/negotiationtom-intention-{run}.jsonl"))
    assert record["results"] == pytest.approx(
        {name: reported[f"{name},none"] for name in ("micro_f1", "macro_f1", "exact_match")}
    )


@pytest.mark.parametrize(("run", "decision"), [("run2", "reproduced"), ("run4", "diverged")])
def test_published_samples_diverge_where_only_f1_moved(run, decision):
    folder = shared("public/lm-eval-samples")
    paths = [folder / f"negotiationtom-intention-{each}.jsonl" for each in ("run1", run)]
    assert audit(*paths)["decision"] == decision


@pytest.mark.parametrize(
    ("metric", "before", "after"),
    [
        ("bleu", ["a cat", "the cat"], ["a cat", "the dog"]),
        ("f1", [2, 1], [2, 0]),
        ("mcc", [1, 0.75], [1, 0.5]),
        ("micro_f1", [[0, 1], [0, 1]], [[0, 1], [1, 0]]),
        ("overlap", [["a", "b"], ["c"]], [["a"], ["b", "c"]]),
        ("squad", {"text": "a"}, {"text": "b"}),
    ],
)
def test_a_metric_that_cannot_be_computed_passes_only_if_its_inputs_are_unchanged(
    metric, before, after
):
    first = write("first", samples_with(metric, [before]))
    assert (imported(first)["results"], imported(first)["status"]) == ({"em": 1}, "partial")
    assert audit(first, write("same", samples_with(metric, [before])))["decision"] == "reproduced"
    changed = audit(first, write("changed", samples_with(metric, [after])))
    assert changed["decision"] == "incomparable"
    assert f"unscored_outputs.{metric}" in changed.finding("context_mismatch")["message"]


def test_a_sample_with_many_metrics_and_a_long_reply_is_read_in_linear_time():
    metrics = {f"m{i}": [["a"], ["b"]] for i in range(30000)}
    record = read(sample(0, em=1, **metrics) | {"filtered_resps": ["x" * 5_000_000]})
    assert record["results"] == {"em": 1}


def test_bfcl_lists_its_failed_cases_as_outcomes():
    record = imported(SAMPLES / "bfcl-score.json")
    assert record["results"] == {"accuracy": 0.8}
    score = record["quantities"]["accuracy"]
    assert (score["passed"], score["total"]) == (8, 10)
    assert score["items"] == {"parallel_3": 0, "parallel_7": 0}
    assert (record["workload"], reasons(record)) == ({"category": "parallel"}, "")


def test_a_perfect_bfcl_score_takes_its_category_from_the_file_name():
    summary = {"accuracy": 1.0, "correct_count": 5, "total_count": 5}
    record = read(summary, "BFCL_v4_live_simple_score.json")
    assert record["results"] == {"accuracy": 1}
    assert record["workload"] == {"category": "live_simple"}


def test_a_bfcl_file_that_is_truncated_or_has_failed_requests_records_a_failure():
    lines = lines_of("bfcl-score.json")
    assert "cut short" in reasons(read(as_lines(lines[:2])))
    lines[1]["model_result_raw"] = "Error during inference: connection refused"
    assert "request failed in 1 " in reasons(read(as_lines(lines)))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([{"id": "a", "question": [], "function": []}], "BFCL's questions"),
        ([{"id": "a", "ground_truth": []}], "expected answers"),
        ([{"id": "a", "result": "", "input_token_count": 1, "output_token_count": 1}], "replies"),
        (lines_of("bfcl-score.json"), "line 4: expected a failed case"),
        (lines_of("lm-eval-samples.jsonl"), "doc_id 0 has two outcomes"),
        ([sample(0, em=1, filter="x" * 5000)], "4096 bytes in a name"),
        ([sample(0, bleu=["a", "b"])], "results_*.json"),
    ],
)
def test_files_without_exactly_one_set_of_scores_are_refused_with_the_cause(lines, cause):
    assert cause in refusal("import", write("scores", as_lines(lines * 2)))


def test_samples_that_end_within_a_filter_record_a_failure():
    lines = [sample(0, em=1, filter="a"), sample(1, em=1, filter="a"), sample(0, em=0, filter="b")]
    assert "only 1 of the 2 items" in reasons(read(as_lines(lines)))


def test_a_number_without_a_filter_is_not_a_metric_in_version_0_4():
    record = read({"results": {"quiz": {"acc,none": 0.5, "added_later": 7}}})
    assert record["results"] == {"quiz": {"acc": 0.5}}


def test_bfcl_lines_may_be_saved_as_a_list():
    assert read(lines_of("bfcl-score.json")) == read(text_of("bfcl-score.json"))


def test_a_run_record_with_harness_style_keys_keeps_its_other_results():
    results = {"quiz": {"acc,none": 0.5}, "speed": {"small": {"tps": 9}}}
    assert (
        read({"machine": {"gpu": "g"}, "results": results})["results"]["speed"] == results["speed"]
    )


def test_the_order_within_a_list_of_words_counts_only_if_the_reply_differs():
    def workload(words, reply):
        return read(sample(0, em=1, overlap=[["c"], words], filtered_resps=[reply]))["workload"]

    assert workload(["a", "b"], "a b") == workload(["b", "a"], "a b")
    assert workload(["a", "b"], "a b") != workload(["b", "a"], "b a")
