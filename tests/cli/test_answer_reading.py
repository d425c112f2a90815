"""Generated answers are read from replies, tables and other programs' files."""

import csv
import io
import json
import math
from pathlib import Path

import pytest

from support import folder, imported, refusal, reproaudit, shared, write


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def chat(content, logprobs=None, finish_reason="stop", model="demo", **message):
    choice = {"index": 0, "message": {"content": content, **message}}
    choice |= {"finish_reason": finish_reason, "logprobs": logprobs and {"content": logprobs}}
    return {
        "id": "chatcmpl-x1",
        "object": "chat.completion",
        "created": 1700000000,
        "model": model,
        "system_fingerprint": "fp_1",
        "choices": [choice],
        "usage": {"prompt_tokens": 9, "completion_tokens": 2},
        "timings": {"predicted_ms": 12.5},
    }


def asked(*ids, model="demo"):
    return lines(*({"id": i, "prompt": f"Say {i}", "response": chat(i, model=model)} for i in ids))


def answers(content, name="a.jsonl", flags=()):
    return imported(write(name, content), *flags).get("generated_answers", [])


def column(found, *keys):
    return [tuple(map(each.get, keys)) if keys[1:] else each.get(keys[0]) for each in found]


def shares(record):
    return column(record["failures"], "failed", "attempted")


def test_a_reply_gives_its_answer_and_model_and_nothing_else():
    record = imported(write("a.jsonl", asked("p1", "p2")))
    assert column(record["generated_answers"], "id", "prompt", "text", "prompt_tokens") == [
        ("p1", "Say p1", "p1", 9),
        ("p2", "Say p2", "p2", 9),
    ]
    assert (record["results"], record["settings"]) == ({}, {"model": "demo"})
    assert imported(write("record.json", record)) == record


@pytest.mark.parametrize("save", [lines, lambda *replies: list(replies)])
def test_bare_replies_pair_by_position_with_a_note(save):
    assert column(answers(save(chat("a"), chat("b"))), "id", "text") == [("0", "a"), ("1", "b")]
    assert "same order" in reproaudit("import", "a.jsonl").stderr


def test_every_way_of_saving_a_prompt_gives_one_id():
    messages = [{"role": "user", "content": "Why?"}]
    ways = [{"prompt": "Why?"}, {"messages": messages}, {"request": {"messages": messages}}]
    ways.append({"id": "chatcmpl-x1", "prompt": "Why?"})
    assert len({answers(way | {"response": chat("So.")})[0]["id"] for way in ways}) == 1


def test_only_a_temperature_above_zero_is_sampling():
    rows = [
        {"id": t, "request": {"prompt": "Hi", "temperature": t}, "response": chat("a")}
        for t in (0, 0.7)
    ]
    assert column(answers(lines(*rows)), "sampled") == [None, True]


def test_batch_output_pairs_by_custom_id_and_counts_its_failures():
    def line(name, response, error=None):
        return {"id": f"vllm-{name}", "custom_id": name, "response": response, "error": error}

    content = lines(
        line("q3", None, {"message": "expired"}),
        line("q1", {"status_code": 200, "body": chat("yes")}),
        line("q2", {"status_code": 503, "body": chat("stale")}),
    )
    record = imported(write("out.jsonl", content))
    assert column(record["generated_answers"], "id", "text", "failed") == [
        ("q3", None, True),
        ("q1", "yes", None),
        ("q2", None, True),
    ]
    assert shares(record) == [(2, 3)]
    assert "expired" in record["failures"][0]["reason"]


@pytest.mark.parametrize(
    "reply",
    [
        {"error": {"message": "too long"}},
        {"object": "error", "message": "too long"},
        chat(None),
        chat("half", finish_reason="abort"),
        chat("") | {"choices": []},
        None,
        "Bad Gateway",
    ],
)
def test_a_failed_reply_is_a_failure(reply):
    record = imported(write("a.jsonl", lines({"id": "p0", "response": reply}) + asked("p1")))
    assert column(record["generated_answers"], "failed") == [True, None]
    assert shares(record) == [(1, 2)]


def test_calls_and_reasoning_are_part_of_the_answer_but_a_calls_id_is_not():
    def text(call_id="c1", city="Oslo", thought="Hm."):
        call = {"id": call_id, "function": {"name": "weather", "arguments": city}}
        return answers(chat(None, tool_calls=[call], reasoning_content=thought))[0]["text"]

    assert text() == text(call_id="c2")
    assert len({text(), text(city="Rome"), text(thought="Well.")}) == 3


def test_choices_are_samples():
    choices = [{"index": 1, "text": "b"}, {"index": 0, "text": "a"}]
    found = answers({"object": "text_completion", "choices": choices})
    assert column(found, "sample", "text") == [(1, "b"), (None, "a")]


TOP = [{"token": "No", "logprob": -2}, {"token": "Hi", "logprob": -0.25}]
POSITION = TOP[1] | {"top_logprobs": TOP}
LEGACY = {"tokens": ["Hi"], "token_logprobs": [-0.25], "top_logprobs": [{"No": -2, "Hi": -0.25}]}
PROBS = [{"tok_str": each["token"], "prob": math.exp(each["logprob"])} for each in TOP]


@pytest.mark.parametrize(
    "reply",
    [
        chat("Hi", [POSITION]),
        {"choices": [{"text": "Hi", "logprobs": LEGACY}]},
        {"content": "Hi", "completion_probabilities": [POSITION]},
        {"content": "Hi", "completion_probabilities": [{"content": "Hi", "probs": PROBS}]},
    ],
)
def test_every_layout_of_log_probabilities_gives_the_same_tokens(reply):
    assert answers(reply)[0]["tokens"] == [["Hi", -0.25, "Hi", -0.25, "No", -2]]


def test_tokens_with_the_same_text_differ_with_or_without_their_bytes():
    def names(*keys):
        tokens = [{"id": 7, "bytes": [226]}, {"id": 8, "bytes": [240]}]
        positions = [{"token": "\ufffd", "logprob": -1} | {k: t[k] for k in keys} for t in tokens]
        return [token[0] for token in answers(chat("x", positions))[0]["tokens"]]

    assert names("id") == names("id", "bytes")
    assert len(set(names("id"))) == len(set(names("bytes"))) == 2


def test_a_token_without_a_number_leaves_the_answer_without_tokens():
    assert "tokens" not in answers(chat("Hi!", [POSITION, {"token": "!", "logprob": None}]))[0]


def test_an_outcome_beside_a_reply_is_a_score_and_a_time_is_not_judged():
    rows = [{"id": f"q{i}", "response": chat("a"), "latency_s": 1 + i / 7} for i in range(4)]
    assert imported(write("a.jsonl", lines(*rows)))["results"] == {}
    record = imported(write("a.jsonl", lines(*(row | {"correct": True} for row in rows))))
    assert record["results"]["correct"] == 1
    assert column(record["generated_answers"], "scored") == [True] * 4


TEXTS = [
    "1,000 people came.",
    'Use this:\n{"a": 1}\nDone',
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "Traceback (most recent call last)",
    "",
]


@pytest.mark.parametrize("name", ["response", "output", "Generated Text", "prediction", "text"])
def test_csv_and_json_tables_give_the_texts_unchanged(name):
    rows = [(f"# Question {i}", text) for i, text in enumerate(TEXTS)]
    objects = [{"prompt": prompt, name: text} for prompt, text in rows]
    found = answers(lines(*objects))
    assert column(found, "text") == TEXTS
    assert answers(objects, "a.json") == answers(as_csv(("prompt", name), *rows), "a.csv") == found


@pytest.mark.parametrize("above", ["sep=,\n", "My answers\n\n", "Author,Kim\n", "```\n"])
def test_lines_above_a_table_of_answers_are_skipped(above):
    table = as_csv(("id", "prompt", "response"), ("q", "Why?", "Just so."))
    assert column(answers(above + table, "a.csv"), "id", "text") == [("q", "Just so.")]


def test_large_files_are_read_to_the_end():
    rows = [(f"q{i}", f"Line {i}\n" * 200 + "end") for i in range(3000)]
    as_json = lines(*({"id": name, "response": text} for name, text in rows))
    assert column(answers(as_json), "id", "text") == rows
    assert column(answers(as_csv(("id", "response"), *rows), "a.csv"), "id", "text") == rows
    scored = as_csv(("id", "response", "correct"), *((*r, i % 2) for i, r in enumerate(rows)))
    assert imported(write("b.csv", scored))["results"] == {"correct": 0.5}
    cut = write("c.csv", as_csv(("id", "response"), *rows)[:-9])
    assert f"line {2 + 2999 * 201}: a quote is never closed" in refusal("import", cut)


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Why?", "answer": "Just so."},
        {"question": "Why?", "answer": "Just so.", "correct": True},
        {"instruction": "Add these", "input": "1 2", "output": "It is 3."},
        {"text": "A fine film", "label": "good", "correct": True},
        {"prompt": "Why?", "response": {"took_ms": 3, "reply_id": "a1"}},
        {"level": "INFO", "text": "server started"},
        {"command": "make", "output": "Nothing to do", "seconds": 2.5},
    ],
)
def test_expected_answers_inputs_and_logs_are_not_generated_text(row):
    path = write("a.jsonl", lines(*({"id": f"q{i}"} | row for i in range(3))))
    assert "generated_answers" not in reproaudit("import", path).stdout


def test_answer_is_generated_beside_an_expected_one():
    rows = [{"id": i, "answer": "Oslo", "expected": "Rome", "correct": False} for i in range(3)]
    assert column(answers(lines(*rows)), "text", "scored") == [("Oslo", True)] * 3


def test_a_table_keeps_its_quantities_beside_its_answers():
    rows = [{"id": f"q{i}", "response": "It is so.", "latency_ms": 10 + i} for i in range(2)]
    record = imported(write("a.jsonl", lines(*rows)))
    assert record["results"] == {"latency_ms": 10.5}
    assert column(record["generated_answers"], "scored") == [None, None]


@pytest.mark.parametrize(
    ("key", "values", "field", "expected"),
    [
        ("model", "ab", "task", ["model=a", "model=b"]),
        ("repeat", (1, 2), "label", ["repeat 1", "repeat 2"]),
        ("seed", (10, 9), "sample", [1, None]),
        ("note", "ab", "sample", [None, None]),
    ],
)
def test_a_column_tells_apart_rows_with_one_id(key, values, field, expected):
    rows = [{"id": "q", key: value, "response": "Yes"} for value in values]
    assert column(answers(lines(*rows)), field) == expected


def sample(doc, resps, settings, **members):
    arguments = {"gen_args_0": {"arg_0": f"Q{doc}", "arg_1": settings}}
    return {"doc_id": doc, "arguments": arguments, "resps": resps, "filtered_resps": []} | members


def test_lm_eval_gives_one_answer_for_each_document():
    samples = [
        sample(doc, [[f"4{doc}"]], {"until": []}, filter=name, exact_match=1)
        for name in ("strict", "loose")
        for doc in (0, 1)
    ]
    found = answers(lines(*samples), "samples_sums_2025-01-01T00-00-00.jsonl")
    assert column(found, "task", "id", "text", "scored") == [
        ("sums", "0", "40", True),
        ("sums", "1", "41", True),
    ]


@pytest.mark.parametrize("resps", [[[["-1.5", "False"]]], [["-120.5"]]])
def test_lm_eval_log_likelihoods_are_not_text(resps):
    assert answers(lines(sample(0, resps, " A", acc=1), sample(1, resps, " A", acc=0))) == []


def test_vllm_texts_pair_by_position_and_launches_are_repeats():
    launch = {"model_id": "m", "num_prompts": 2, "completed": 1, "mean_ttft_ms": 5}
    launch |= {"generated_texts": ["Hi", ""], "errors": ["", "reset"]}
    assert column(answers(lines(launch, launch)), "id", "label", "text", "failed", "scored") == [
        ("0", "launch 1", "Hi", None, None),
        ("1", "launch 1", None, True, None),
        ("0", "launch 2", "Hi", None, None),
        ("1", "launch 2", None, True, None),
    ]


def test_bfcl_results_are_scored_only_beside_their_score():
    files = {
        f"BFCL_v4_{name}_result.json": lines({"id": f"{name}_0", "result": [{"f": "{}"}]})
        for name in ("java", "parallel")
    }
    files["BFCL_v4_java_score.json"] = {"accuracy": 1, "correct_count": 1, "total_count": 1}
    found = imported(folder("run", files))["generated_answers"]
    assert column(found, "task", "scored") == [("java", True), ("parallel", None)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"shard-0.jsonl": asked("a"), "shard-1.jsonl": asked("b")}, [(None, None)] * 2),
        (
            {"run1.jsonl": asked("a"), "run2.jsonl": asked("a")},
            [(None, "run1.jsonl"), (None, "run2.jsonl")],
        ),
        (
            {"x.jsonl": asked("a", model="big"), "y.jsonl": asked("a", model="small")},
            [("model=big", None), ("model=small", None)],
        ),
        ({"1.json": chat("a"), "2.json": chat("b")}, [("file=1", None), ("file=2", None)]),
    ],
)
def test_shards_add_up_repeats_get_labels_and_others_stay_apart(files, expected):
    record = imported(folder("run", files))
    assert column(record["generated_answers"], "task", "label") == expected
    assert "model" in record["settings"]


def test_an_empty_shard_is_a_failure():
    run = folder("run", {"shard-0.jsonl": asked("a"), "shard-1.jsonl": ""})
    assert "shard-1.jsonl" in imported(run)["failures"][0]["reason"]


def test_import_counts_the_answers_of_each_file():
    run = folder("run", {"a.jsonl": asked("a"), "b.jsonl": asked("b", "c")})
    page = reproaudit("import", run, "--format", "text").stdout
    assert "a.jsonl (1 answer), b.jsonl (2 answers)" in page


def test_answers_lose_their_score_with_the_quantity():
    rows = [
        {"task": task, "id": i, "response": "Yes", "correct": True}
        for task in ("sums", "verbs")
        for i in range(2)
    ]
    found = answers(lines(*rows), flags=("--ignore", "verbs.*"))
    assert column(found, "scored") == [True, True, None, None]


def test_known_secrets_are_hidden_in_answers_which_still_differ():
    keys = {"api_key": "k3y-0f-the-first-0ne", "auth_token": "k3y-0f-the-0ther-0ne"}
    record = {"schema": "reproaudit.run/1", "results": {}, "settings": keys}
    record["generated_answers"] = [
        {"id": name, "text": f"It is {key}", "tokens": [[key, -1]]} for name, key in keys.items()
    ]
    found = answers(record, "a.json")
    assert "k3y" not in json.dumps(found)
    assert found[0]["text"] != found[1]["text"]


def test_real_replies_give_the_same_tokens_with_and_without_their_bytes():
    def tokens(name):
        found = imported(shared("generations") / name)["generated_answers"]
        return {each["id"]: [token[::2] for token in each["tokens"]] for each in found}

    trimmed = tokens("reference.jsonl")
    assert (len(trimmed), sum(map(len, trimmed.values()))) == (16, 421)
    assert all(trimmed[name] == each for name, each in tokens("untrimmed-sample.jsonl").items())


def test_published_bfcl_results_give_an_answer_for_each_line():
    paths = sorted(shared("public").glob("bfcl-results/*/*_result.json"))
    assert paths
    for path in paths:
        ids = [json.loads(line)["id"] for line in Path(path).read_text().splitlines()]
        assert column(imported(path)["generated_answers"], "id") == ids
