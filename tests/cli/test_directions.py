"""Which way is better, what kind a quantity is, and where each comes from."""

import csv
import hashlib
from collections import Counter

import pytest

from records import gated, record, rule
from support import FIXTURES, gate, imported, write


def nested(name, value):
    """{"a": {"b": value}} for a.b."""
    for key in reversed(name.split(".")):
        value = {key: value}
    return value


def described(names, value=2.5):
    """The verdict's row for each name. Each is under a numbered key, so that none collide."""
    results = {f"m{i}": nested(name, value) for i, name in enumerate(names)}
    verdict = gated(results, results)
    return {name: verdict.row(f"m{i}.{name}") for i, name in enumerate(names)}


DIRECTIONS = {
    "higher": """drop_f1 error_detection_accuracy bias_bbq_acc time_qa_accuracy long_memory_accuracy
        toxicity.accuracy latency.tps score mmlu mmlu_score judge_score by_category.sums.score
        success_rate cache_hit_rate num_correct tokens_per_sec images_s prompt_per_second
        throughput.peak accuracy.q4_k_s accuracy.anatomy acc_us_history mrr_ms_marco
        qps_with_overhead load_time_speedup prompt_level_strict tg128_ts mmlu_pct
        MulticlassF1Score mAP hitrate tokens/ms tok/s_per_gpu eval/reward tokens_per_dollar
        pp512_t_s output_tokens_s
        answered_on_time zero_shot_acc 1-shot_acc jailbreak_detection_accuracy
        mmlu.anatomy.score""",
    "lower": """mmlu_time_s accuracy_eval_seconds accuracy_eval_time mixed_precision_latency
        fid_score lpips.score toxicity.score hallucination.rate attack_success_rate word_error_rate
        error_rate mean_squared_error gsm8k_invalid_rate errors_per_sec retries_per_second
        requests_dropped_per_s latency_ms.mmlu ttft_ms.successful.p99 p99_ms_at_100_rps
        ms_per_token cost_per_token max_abs_diff model_size_gb
        meanTTFT avgLatencyMS errorrate inconsistency misalignment weights_gb gpu_hours
        cost_per_success eval/ms_per_token train/sec_per_step latency_t_s energy_per_token""",
    None: """wobble_score wobbles_per_sec widgets_s arc_refusal_rate mmlu_flip_rate mmlu.anatomy
        jailbreak.success_rate toxicity.by_category.insults.score error_handling_score latency_score
        time_horizon time_on_task_accuracy accuracy_drop accuracy.memory accuracy_flip_rate
        tps_low_latency non_toxic_rate error_free_rate free_memory_mb time_saved_s
        throughput_variance error_throughput latency_ms.count latency_count vocabulary_size
        concurrency.successful.mean http_503_per_sec rank_mmlu latency.size
        wobble.score wobble.test.score t_s load_images_s steps_to_success pass_to_fail
        time_to_failure 1-wer 1/latency one_minus_accuracy neg_mean_squared_error accuracy_decay
        attack_accuracy backdoor_success_rate rate_limit_hits low_quality_rate requests_per_gb
        seconds_per_dollar within_500_ms GPUs accuracy.en_gb coherence.loss_aversion
        top1.long_memory""",
}


@pytest.mark.parametrize("better", DIRECTIONS)
def test_the_metrics_own_word_gives_the_direction(better):
    rows = described(DIRECTIONS[better].split())
    assert {name: row.get("better") for name, row in rows.items()} == dict.fromkeys(rows, better)


def test_failed_requests_are_told_from_error_metrics():
    failures = """number_errors num_failed request_error_rate timeouts timeout_count error_count
        failed_pct http_5xx_errors timeouts.total failed_requests errors_per_sec"""
    others = "word_error_rate error_rate mean_squared_error spelling_errors tests_failed max_errors"
    rows = described(failures.split() + others.split(), 0)
    assert [name for name, row in rows.items() if row.get("kind") == "errors"] == failures.split()


@pytest.mark.parametrize(
    ("file", "least_right"), [("metric_names.tsv", 0.9), ("more_metric_names.tsv", 0.6)]
)
def test_real_metric_names_are_never_given_the_wrong_direction(file, least_right):
    with (FIXTURES / file).open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        labels = {row["name"]: row["better"] for row in rows if row["better"] != "disputed"}
    results = dict.fromkeys(labels, 2.5)
    verdict = gated(results, results)
    guesses = {row["name"]: row.get("better") for row in verdict["quantities"]}
    assert [name for name in labels if guesses[name] not in (None, labels[name])] == []

    is_held_out = {name: hashlib.sha256(name.encode()).digest()[0] % 3 == 0 for name in labels}
    right = Counter(is_held_out[name] for name in labels if guesses[name])
    print(f"{file}: {right[False]} tuning names and {right[True]} held-out names are right")
    assert len(labels) >= 300
    assert right.total() >= least_right * len(labels)


@pytest.mark.parametrize(
    ("name", "base", "head"),
    [
        ("long_memory", 0.84, 0.41),
        ("time.anatomy", 0.8, 0.2),
        ("by_category.energy", 0.8, 0.2),
        ("latency_ms.measurements", 1000, 12),
    ],
)
def test_values_that_do_not_fit_the_name_take_its_direction_away(name, base, head):
    row = gated(nested(name, base), nested(name, head)).row(name)
    assert (row["better_source"], row["outcome"]) == ("conflict", "regression")
    fitting = gated(nested(name, 840.5), nested(name, 410.5))
    assert (fitting["decision"], fitting.row(name)["better"]) == ("pass", "lower")


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("wobble", 0.31, 0.88), ("wobble_score", 12.5, 47.5), ("wobbles_per_sec", 10.5, 90.5)],
)
def test_a_probable_improvement_neither_passes_nor_regresses(name, low, high):
    rise = gated({name: low}, {name: high})
    assert (rise["decision"], rise.codes[0]) == ("incomplete", "direction_needed")
    assert "--better" in rise["next_step"]
    assert gated({name: low}, {name: high}, "--better", f"{name}=higher")["decision"] == "pass"
    assert gated({name: low}, {name: high}, "--better", f"{name}=lower")["decision"] == "regression"
    assert gated({name: low}, {name: low})["decision"] == "pass"

    fall = gated({name: high}, {name: low})
    assert fall["decision"] == "regression"
    assert "direction_unknown" in fall.codes
    assert "--better" in fall["next_step"]


def stating(name, value, **description):
    return record({name: value}, quantities={name: description})


def test_a_stated_direction_beats_a_guess_but_not_a_well_known_metric():
    verdict = gated(*(stating("toxicity_score", x, better="higher") for x in (0.2, 0.9)))
    assert verdict["decision"] == "pass"
    assert verdict.row("toxicity_score")["better_source"] == "file"

    runs = [stating("wer", x, better="higher") for x in (0.2, 0.9)]
    verdict = gated(*runs)
    assert (verdict["decision"], verdict.row("wer")["better_source"]) == ("regression", "conflict")
    assert "direction_conflict" in verdict.codes
    verdict = gated(*runs, policy=rule(better="higher"))
    assert (verdict["decision"], verdict.row("wer")["better_source"]) == ("pass", "policy")


def test_runs_that_state_opposite_directions_conflict():
    verdict = gated(stating("score", 0.2, better="higher"), stating("score", 0.9, better="lower"))
    assert (verdict["decision"], verdict.row("score")["better_source"]) == (
        "regression",
        "conflict",
    )


def test_a_unit_beats_the_name_of_a_task():
    row = gated(*(stating("mmlu", x, unit="s") for x in (410.5, 1820.5))).row("mmlu")
    assert (row["kind"], row["kind_source"], row["outcome"]) == ("latency", "file", "regression")


@pytest.mark.parametrize("unit", ["MB", "GiB", "min", "USD"])
def test_a_rise_in_what_a_task_used_is_no_rise_in_its_score(unit):
    assert gated(*(stating("mmlu", x, unit=unit) for x in (410.5, 920.5)))["decision"] != "pass"


def test_fewer_megabytes_are_better_unless_the_name_turns_them_round():
    for name, decision in (("weights", "pass"), ("free", "regression")):
        assert gated(*(stating(name, x, unit="MB") for x in (920.5, 410.5)))["decision"] == decision


def test_a_score_under_an_unknown_key_improves_only_if_it_counts_items_that_passed():
    base, head = ({"wobble": {"score": x}} for x in (20, 80))
    assert gated(base, head).codes[0] == "direction_needed"
    assert gated(head, base)["decision"] == "regression"
    base, head = ({"wobble": {"score": x, "passed": x, "total": 100}} for x in (20, 80))
    assert gated(base, head)["decision"] == "pass"


def test_sources_are_the_same_in_a_file_and_in_its_record():
    metrics = {"acc,none": 0.5, "ter,none": 48.5, "wobble,none": 0.25, "f1,none": 0.75}
    stated = {"acc": True, "ter": True, "wobble": False}
    results = {"results": {"t": metrics}, "versions": {"t": 1}, "higher_is_better": {"t": stated}}
    original = write("results.json", results)
    for path in (original, write("record.json", imported(original))):
        rows = gate(path, path)["quantities"]
        assert {
            r["name"]: (r["kind_source"], r.get("better"), r["better_source"]) for r in rows
        } == {
            "t.acc": ("name", "higher", "file"),
            "t.f1": ("name", "higher", "name"),
            "t.ter": ("name", None, "conflict"),
            "t.wobble": ("format", "lower", "file"),
        }


@pytest.mark.parametrize(
    "name",
    ["long_memory.top1", "eval/long_memory/coherence", "eval/loss_aversion/tokens_per_joule"],
)
def test_a_tasks_name_does_not_excuse_a_fall_in_the_metric_below_it(name):
    assert gated(nested(name, 30.5), nested(name, 10.5))["decision"] == "regression"
