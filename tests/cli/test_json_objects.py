"""JSON of no known format: what is a result, a setting, a count or a status."""

import pytest

from support import gate, imported, refusal, reproaudit, write


def judged(base, head, *flags):
    return gate(write("base.json", base), write("head.json", head), *flags)


def read(document, *flags):
    return imported(write("run.json", document), *flags)


def filled(template, value):
    """The template with `value` in place of each ..."""
    if isinstance(template, dict):
        return {key: filled(member, value) for key, member in template.items()}
    if isinstance(template, list):
        return [filled(element, value) for element in template]
    return value if template is ... else template


# A file, the name of the result at ..., its value, and a clearly worse value.
LOSSES = [
    ({"f1": ..., "results": {"latency_ms": 4.5}}, "f1", 0.8, 0.3),
    ({"quality": {"mine": ...}, "results": {"latency_ms": 4.5}}, "quality.mine", 0.8, 0.3),
    ({"f1": ..., "results": {"f1": 0.5}}, "top_level.f1", 0.8, 0.3),
    ({"f1": ..., "rounds": [{"results": {"ppl": 4.5}}]}, "f1", 0.8, 0.3),
    ({"rounds": [{"f1": ..., "results": {"ppl": 4.5}}]}, "f1", 0.8, 0.3),
    ({"ppl": 5.5, "metadata": {"eval": {"bleu": ...}}}, "metadata.eval.bleu", 31.5, 12.5),
    ({"ppl": 5.5, "best_config": {"lr": 0.1, "f1": ...}}, "best_config.f1", 0.8, 0.3),
    ({"beam": {"mine": 0.5}, "sampling": {"mine": ...}}, "sampling.mine", 0.8, 0.3),
    ({"ppl": 5.5, "timeout_count": ...}, "timeout_count", 0, 40),
    ({"ppl": 5.5, "accuracy_long_ctx": ...}, "accuracy_long_ctx", 0.8, 0.3),
    ({"ppl": 5.5, "ci_accuracy": ...}, "ci_accuracy", 0.8, 0.3),
    ({"ppl": 5.5, "pass_rate_ci": ...}, "pass_rate_ci", 0.8, 0.3),
    ({"time_s": {"compile": 3, "run": ...}}, "time_s.run", 10, 90),
    ({"accuracy": {"zeroshot": 0.5, "fewshot": ...}}, "accuracy.fewshot", 0.8, 0.3),
    ({"ppl": 5.5, "mine": ...}, "mine", "45/50", "12/50"),
    ({"ppl": 5.5, "decode": ...}, "decode", "12.5ms", "80ms"),
    (
        {"ppl": 5.5, "tasks": {"a": "passed", "b": "failed", "c": ...}},
        "tasks.c",
        "passed",
        "failed",
    ),
    ({"ppl": 5.5, "t": {"a_status": "fail", "b_status": ...}}, "t.b_status", "pass", "fail"),
    ({"results": {"ppl": 5.5}, "checks": {"parses": ...}}, "checks.parses", True, False),
    ({"ppl": 5.5, "scores": [..., "40/50"]}, "scores.0", "45/50", "5/50"),
    (
        {"results": {"ppl": 5.5}, "tests": [{"name": "a", "status": ...}]},
        "tests.status",
        "passed",
        "skipped",
    ),
    ({"batch_sizes": [1, 64], "latency_ms": [..., 900.5]}, "latency_ms.0", 2.5, 9.5),
]


@pytest.mark.parametrize(("template", "name", "good", "bad"), LOSSES)
def test_a_loss_is_judged_wherever_it_stands_and_however_it_is_written(template, name, good, bad):
    assert judged(filled(template, good), filled(template, bad)).row(name)["outcome"] != "pass"
    record = read(filled(template, good))
    assert reproaudit("gate", "base.json", write("record.json", record)).returncode == 0
    assert imported("record.json") == record


def test_settings_stay_context():
    settings = {
        "tensor_parallel_size": 2,
        "max_batch_size": 8,
        "gpu_memory_utilization": 0.9,
        "timeout_s": 30,
        "time_limit": 60,
        "ppl_ctx": 512,
        "config": {"score_threshold": 0.5, "max_memory_gb": 20, "precision": 16, "duration": 60},
        "machine": {"memory_bandwidth_gbps": 900.5},
    }
    assert read(settings | {"f1": 0.5})["results"] == {"f1": 0.5}
    beside = {"python": "3.10", "use_cache": True, "seeds": [1, 2], "samples": [{"f1": 0.5}]}
    record = read(settings | beside | {"results": {"f1": 0.5}})
    assert record["results"] == {"f1": 0.5}
    assert (record["python"], record["config"]["precision"]) == ("3.10", 16)


def test_a_run_record_means_what_its_schema_says():
    record = read({"schema": "reproaudit.run/1", "wall_s": 3.5, "results": {"block_size": 16}})
    assert (record["results"], record["wall_s"]) == ({"block_size": 16}, 3.5)


def test_a_result_among_settings_is_a_guess_that_names_its_flag():
    assert "--ignore" in reproaudit("import", write("r.json", {"args": {"f1": 0.5}})).stderr


@pytest.mark.parametrize(
    ("key", "text", "value", "description"),
    [
        ("score", "45/50", 0.9, {"passed": 45, "total": 50}),
        ("score", "45 out of 50 (90%)", 0.9, {"passed": 45, "total": 50}),
        ("accuracy", "81.2% (406/500)", 81.2, {"passed": 406, "total": 500, "unit": "%"}),
        ("accuracy", "0.81 [0.79, 0.83]", 0.81, {}),
        ("latency", "12.5 ms ± 0.5 ms", 12.5, {"stddev": 0.5, "unit": "ms"}),
        ("loss", "1.2 +- 0.1", 1.2, {"stddev": 0.1}),
        ("elapsed", "1m 30s", 90, {"unit": "s"}),
        ("elapsed", "1:02:03", 3723, {"unit": "s"}),
    ],
)
def test_results_written_as_text(key, text, value, description):
    record = read({key: text})
    assert record["results"] == {key: value}
    assert record.get("quantities", {}).get(key, {}) == description


def test_an_unreadable_result_stops_a_pass_only_if_it_changes():
    base = {"ppl": 5.5, "accuracy": "about 80%", "precision": "fp16"}
    assert "unread_result" in judged(base, base | {"accuracy": "about 30%"}).codes
    assert judged(base, base | {"precision": "int8"})["decision"] == "pass"


@pytest.mark.parametrize(
    ("key", "base", "head"), [("check", "ok", "wrong"), ("acc_fewshot", 1, 0.3)]
)
def test_context_that_turns_into_a_result_is_no_new_quantity(key, base, head):
    assert "unread_result" in judged({"ppl": 5.5, key: base}, {"ppl": 5.5, key: head}).codes


@pytest.mark.parametrize(
    ("document", "directions"),
    [
        ({"score": 1.5, "cost": 2.5, "lower_is_better": True}, {"score": "lower"}),
        ({"mine": 1.5, "wall_ms": 2.5, "greaterIsBetter": False}, {"mine": "lower"}),
        ({"m": {"value": 1.5, "count": 9, "direction": "minimize"}}, {"m.value": "lower"}),
        ({"a": 1.5, "b": 2.5, "b_direction": "higher_is_better"}, {"b": "higher"}),
        ({"a": 1.5, "b": 2.5, "metric": "b", "maximize": True}, {"b": "higher"}),
        ({"a": 1.5, "b": 2.5, "lower_is_better": ["a"]}, {"a": "lower"}),
        (
            {"results": {"t": {"a": 1.5, "b": 2.5}}, "higher_is_better": {"t": {"a": False}}},
            {"t.a": "lower"},
        ),
        (
            {"results": {"a": 1.5}, "about": [{"name": "a", "higher_is_better": False}]},
            {"a": "lower"},
        ),
        ({"mine": 1.5, "direction": "en-de"}, {}),
    ],
)
def test_a_stated_direction_goes_to_the_result_that_it_describes(document, directions):
    quantities = read(document).get("quantities", {})
    assert {name: q["better"] for name, q in quantities.items() if "better" in q} == directions


def test_a_unit_beside_a_value_is_compared():
    verdict = judged({"wait": {"value": 900, "unit": "ms"}}, {"wait": {"value": 5, "unit": "s"}})
    assert "different_units" in verdict.codes


@pytest.mark.parametrize(
    "template",
    [
        {"f1": {"mean": 0.8, "samples": ...}},
        {"wer": {"value": 0.1, "count": ...}},
        {"loss": {"mean": 2.5, "num_examples": ...}},
        {"latency_ms": {"p50": 2.5, "p99": 7.5, "n": ...}},
        {"latency_ms": {"mean": 2.5, "requests": ...}},
        {"f1": 0.8, "dataset": {"size": ...}},
        {"f1": 0.8, "sample_size": ...},
        {"results": {"f1": 0.8}, "n": ...},
        {"f1": 0.8, "metadata": {"num_examples": ...}},
    ],
)
def test_fewer_items_stop_a_pass(template):
    assert judged(filled(template, 500), filled(template, 20))["decision"] != "pass"


@pytest.mark.parametrize(
    ("template", "base", "head"),
    [
        ({"latency_ms": {"mean": 2.5, "stddev": 0.01, "n": ...}}, 10, 5),
        ({"latency_ms": {"value": 2.5, "n": ...}}, 10, 5),
        ({"latency_ms": 2.5, "repeats": ...}, 10, 5),
        ({"latency_ms": {"mean": 2.5, "count": ...}}, 1003, 1000),
    ],
)
def test_another_number_of_timings_passes(template, base, head):
    assert judged(filled(template, base), filled(template, head))["decision"] == "pass"


@pytest.mark.parametrize(
    "template",
    [
        {"job": {"state": ..., "time_s": 4.5}},
        {"results": {"a": {"serverStatus": ..., "time_s": 4.5}}},
        {"time_s": 4.5, "health": ...},
        {"time_s": 4.5, "run": {"status": ...}},
        {"time_s": 4.5, "tasks": [{"name": "a", "check_status": ...}]},
        {
            "rounds": [
                {"status": ..., "results": {"time_s": 4.5}},
                {"status": "ok", "results": {"time_s": 4.5}},
            ]
        },
    ],
)
def test_an_unknown_status_is_not_success(template):
    assert judged(filled(template, "ok"), filled(template, "Evicted"))["decision"] == "incomplete"
    assert judged(filled(template, "ok"), filled(template, "done"))["decision"] == "pass"


def test_a_status_that_all_runs_have_passes_unless_it_names_a_failure():
    warm = {"cache_state": "warm", "time_s": 4.5}
    assert judged(warm, warm)["decision"] == "pass"
    policy = write("policy.json", {"context": {"may_differ": ["cache_state"]}})
    assert judged(warm, warm | {"cache_state": "hot"}, "--policy", policy)["decision"] == "pass"
    broken = {"server_status": "CUDA OutOfMemoryError", "time_s": 4.5}
    assert "recorded_failure" in judged(broken, broken).codes


def test_rounds_merge_only_if_they_are_repeats():
    def rounds(key, first, second):
        entries = zip((first, second), (10.5, 20.5), strict=True)
        return {"rounds": [{key: label, "results": {"tps": tps}} for label, tps in entries]}

    apart = {"tps[device=a]": 10.5, "tps[device=b]": 20.5}
    assert read(rounds("device", "a", "b"))["results"] == apart
    assert len(read(rounds("config", {"threads": 1}, {"threads": 8}))["results"]) == 2
    assert read(rounds("device", "a", "b"), "--key", "none")["results"] == {"tps": 15.5}
    assert "--key none" in refusal("import", write("r.json", rounds("device", "a", None)))
    for repeats in (("seed", 1, 2), ("id", "r1", "r2"), ("device", "a", "a")):
        assert read(rounds(*repeats))["results"] == {"tps": 15.5}


@pytest.mark.parametrize(
    ("members", "counts"),
    [
        ({"errors": 2, "num_requests": 50}, (2, 50)),
        ({"failures": 2, "total": 50}, (2, 50)),
        ({"errors": ["", "refused", "", ""]}, (1, 4)),
        ({"errors": 2}, (None, None)),
        ({"exit_code": 2, "total": 50}, (None, None)),
    ],
)
def test_failed_requests_keep_their_counts_in_a_record(members, counts):
    (failure,) = read(read(members | {"time_s": 4.5}))["failures"]
    assert (failure.get("failed"), failure.get("attempted")) == counts


def test_strings_that_c_cannot_hold_are_read():
    record = read('{"f1": 0.5, "answer": "\\u0000 \\ud83d \\ude00 \\ud83d\\ude00 \\\\u0000"}')
    assert record["settings"]["answer"] == "\u2400 \ufffd \ufffd \U0001f600 \\u0000"


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ("5c2ef3b19026ea8a", "0d93518f7a7160d9"),
        ("2026-03-01 late", "2026-03-02 late"),
        ("out/1/log.txt", "out/2/log.txt"),
    ],
)
def test_a_checksum_date_or_path_under_a_metrics_name_may_change(base, head):
    paths = [write(f"{i}.json", {"acc": 0.8, "ppl_trace": v}) for i, v in enumerate((base, head))]
    assert gate(*paths)["decision"] == "pass"


@pytest.mark.parametrize(
    "layout",
    [
        lambda x: {"accuracy": {"ci": x, "math": 0.7}},
        lambda x: {"wobble": {"ci": x, "math": 0.7}},
        lambda x: {"accuracy": {"context_length": x, "math": 0.7}},
        lambda x: {"sampling": {"wobble": {"mean": x}}, "greedy": {"wobble": {"mean": 0.7}}},
    ],
)
def test_a_task_that_is_named_like_an_interval_or_a_setting_is_judged(layout):
    paths = write("base.json", layout(0.8)), write("head.json", layout(0.2))
    assert gate(*paths)["decision"] == "regression"
