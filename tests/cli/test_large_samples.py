"""lm-eval samples past a file's first megabyte are parsed only in part, with the same result."""

import hashlib
import json

import pytest

from support import folder, gate, imported, refusal, write

PADDING = 'a "quoted" \\ passage {with} [brackets], \\' * 60


def sample(i, reply):
    return {
        "doc_id": i,
        "doc": {"question": f"{i} {PADDING}", "passage": f"passage {i // 4}"},
        "arguments": {"gen_args_0": {"arg_0": f"{PADDING} {i}", "arg_1": {"do_sample": False}}},
        "resps": [[reply]],
        "filtered_resps": [reply],
        "metrics": ["acc", "f1"],
        "acc": float(i % 3 == 0),
        "f1": [i % 2, i % 3 % 2],
    }


def lines(samples, **options):
    return "".join(json.dumps(one, **options) + "\n" for one in samples)


@pytest.mark.parametrize("reply", ["Größe: 12", ["-1.5", "False"]])
@pytest.mark.parametrize("separators", [None, (",", ":"), (" , ", " : ")])
def test_lines_give_the_same_as_one_document(reply, separators):
    samples = [sample(i, reply) for i in range(500)]
    streamed = folder("a", {"samples.jsonl": lines(samples, separators=separators)})
    whole = folder("b", {"samples.jsonl": samples})
    record = imported(streamed / "samples.jsonl")
    assert record == imported(whole / "samples.jsonl")
    assert record["results"]["acc"] == 167 / 500


def test_damage_late_in_the_file_is_named():
    text = lines(sample(i, "12") for i in range(500))
    assert "line 500" in refusal("import", write("samples.jsonl", text[:-3000]))
    broken = text[:-4000] + text[-4000:].replace('[["12"]]', '[["12" "13"]]')
    assert 'line 500: "resps" is not valid' in refusal("import", write("samples.jsonl", broken))


def test_scored_answers_past_the_limit_are_kept_as_digests():
    reply = "word " * 20_000
    record = imported(write("samples.jsonl", lines(sample(i, reply) for i in range(100))))
    first, *_, last = record["generated_answers"]
    assert (first["text"], "text" in last) == (reply, False)
    assert hashlib.sha256(reply.encode()).hexdigest() in last.values()
    shorter = write("head.jsonl", lines(sample(i, reply[::2]) for i in range(100)))
    assert (
        gate("samples.jsonl", shorter)["decision"]
        == gate(shorter, "samples.jsonl")["decision"]
        == "pass"
    )
