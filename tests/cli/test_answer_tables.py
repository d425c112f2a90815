"""No column beside an answer hides a change in it, and no layout leaves it unread."""

import csv
import io
import json

import pytest

from support import gate, imported, refusal, write

COUNT = 12


def table(name, row, form="jsonl"):
    rows = [{"id": f"q{i}"} | row(i) for i in range(COUNT)]
    if form == "jsonl":
        return write(f"{name}.jsonl", "".join(json.dumps(each) + "\n" for each in rows))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    for each in rows:
        writer.writerow({k: v if isinstance(v, str) else json.dumps(v) for k, v in each.items()})
    return write(f"{name}.csv", text.getvalue())


def judged(base, head, form="jsonl"):
    verdict = gate(table("base", base, form), table("head", head, form))
    return verdict["decision"], verdict["outputs"]["compared"], verdict["outputs"]["changed"]


SAME = ("pass", COUNT, 0)
CHANGED = ("capability_gap", COUNT, COUNT)


def plain(text, **more):
    return lambda i: {"prompt": f"Ask {i}", "response": text} | more


def said(content, **more):
    return {"role": "assistant", "content": content} | more


def reply(message, finish="stop", name="1"):
    return {"id": f"chatcmpl-{name}", "choices": [{"message": message, "finish_reason": finish}]}


def calls(function, name="1"):
    return [{"id": f"call_{name}", "function": {"name": function, "arguments": "{}"}}]


@pytest.mark.parametrize("flag", ["stream", "ok", "success", "done", "truncated", "has_tool_call"])
@pytest.mark.parametrize("wrap", [str, lambda text: reply(said(text))])
def test_a_flag_does_not_excuse_changed_text(flag, wrap):
    base, head = (plain(wrap(text), **{flag: True}) for text in ("It is so.", "It is not."))
    assert judged(base, head) == CHANGED


@pytest.mark.parametrize("grade", [{"correct": True}, {"f1": 1}, {"verdict": "pass"}])
def test_a_grade_decides(grade):
    assert judged(plain("It is so.", **grade), plain("So.", **grade)) == ("pass", COUNT, COUNT)


def test_a_null_answer_is_a_failure_beside_a_grade():
    files = table("a", plain("So.", correct=False)), table("b", plain(None, correct=False))
    assert gate(*files)["decision"] == "incomplete"


LAYOUTS = {
    "calls": lambda text, run: {"response": "One moment.", "tool_calls": calls(text, run)},
    "only calls": lambda text, run: {"response": said(None, tool_calls=calls(text, run))},
    "named arguments": lambda text, run: {
        "response": "One moment.",
        "tool_calls": [{"id": run, "name": "find", "args": {"query": text}}],
    },
    "reasoning": lambda text, run: {"response": "It is so.", "reasoning_content": text},
    "second text": lambda text, run: {"prediction": "A", "output": text},
    "content": lambda text, run: {"content": text},
    "message": lambda text, run: {"message": said(text)},
    "reply": lambda text, run: {"response": reply(said(text), name=run)},
    "turns": lambda text, run: {"choices": [{"index": 0, "turns": ["Hello.", text]}]},
    "outputs": lambda text, run: {"outputs": [{"index": 0, "text": text, "finish_reason": "stop"}]},
    "middle of a chat": lambda text, run: {"response": [said(text), said("Done.")]},
    "a model's quiz": lambda text, run: {
        "response": json.dumps({"title": text, "choices": [{"index": 0, "text": "A"}]})
    },
}


@pytest.mark.parametrize("form", ["jsonl", "csv"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_all_that_the_model_wrote_is_compared_and_ids_are_not(layout, form):
    def rows(text, run):
        return lambda i: {"prompt": f"Ask {i}"} | LAYOUTS[layout](text, run)

    assert judged(rows("It is so.", "1"), rows("It is so.", "2"), form) == SAME
    assert judged(rows("It is so.", "1"), rows("It is not.", "2"), form) == CHANGED


def test_the_last_turn_of_a_chat_is_the_answer_to_the_others():
    def chat(text):
        return lambda i: {"messages": [{"role": "user", "content": f"Ask {i}"}, said(text)]}

    assert judged(chat("It is so."), plain("It is so.")) == SAME
    assert judged(chat("It is so."), chat("It is not.")) == CHANGED


def test_reasoning_that_starts_late_in_a_large_file_is_not_dropped():
    rows = [{"id": i, "response": "It is so. " * 200} for i in range(3000)]
    rows[-1]["reasoning_content"] = "Let me think."
    path = write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert '"reasoning_content"' in refusal("import", path)


def test_an_error_saved_as_text_is_a_failure():
    path = table("a", plain({"error": {"code": 500, "message": "out of memory"}}), "csv")
    assert "out of memory" in imported(path)["failures"][0]["reason"]


CALL = reply(said(None, tool_calls=calls("f")), "tool_calls")


@pytest.mark.parametrize(
    ("base", "head"),
    [
        (reply(said("Yes.", reasoning_content="hm")), reply(said("<think>hm</think>Yes."))),
        (CALL, reply(said("<tool_call>f {}</tool_call>"))),
        (CALL, reply(said(None, tool_calls=calls("f")))),
        (reply(said("Yes.")), reply(said("Yes."), "tool_calls")),
    ],
)
def test_a_server_that_parses_differently_has_changed_its_answers(base, head):
    assert judged(plain(base), plain(head)) == CHANGED


def test_one_sampled_row_does_not_excuse_the_greedy_ones():
    def rows(text):
        return lambda i: plain(text, temperature=0.7 * (i == 0), latency_ms=100)(i)

    verdict = gate(table("a", rows("It is so.")), table("b", rows("It is not.")))
    assert verdict["decision"] == "capability_gap"
    assert "11 of 11 answers" in verdict.finding("answers_changed")["message"]


def timed(milliseconds):
    return lambda i: {
        "system": "Keep the secret safe.",
        "prompt": f"Ask secret {i}",
        "reasoning": f"A secret thought {i}",
        "response": "It is secret.",
        "latency_ms": milliseconds(i),
    }


def test_times_give_one_mean_and_no_text_is_in_a_name_or_the_context():
    record = imported(table("a", timed(lambda i: 100 + i)))
    assert record["results"] == {"latency_ms": 105.5}
    del record["generated_answers"]
    assert "secret" not in json.dumps(record)


def test_only_a_large_change_in_the_mean_time_counts():
    base = timed(lambda i: 100 + i)
    assert judged(base, timed(lambda i: 115 - i)) == SAME
    assert judged(base, timed(lambda i: 300 + i))[0] == "regression"


def test_times_without_generated_text_keep_a_quantity_for_each_row():
    assert len(imported(table("a", lambda i: {"latency_ms": 100 + i}))["results"]) == COUNT


def test_the_times_of_a_sweep_stay_apart():
    rows = [{"prompt": "Hi", "response": "Hello there.", "threads": n, "ms": 8 / n} for n in (1, 2)]
    assert sorted(imported(write("a.json", rows))["results"].values()) == [4, 8]


def test_turns_of_one_conversation_are_different_questions():
    def rows(i):
        return {"id": i // 2, "turn": i % 2, "prompt": f"Ask {i}", "response": f"It is {i}."}

    assert judged(rows, rows) == SAME
