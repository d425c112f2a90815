"""Tables with a row for each answer are read as scores with items."""

import csv
import json
import math
import random
import statistics

import pytest

from support import audit, folder, gate, imported, refusal, reproaudit, shared, write


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def read(text, *flags, name="r.csv"):
    return imported(write(name, text), *flags)


def scores(record):
    """The descriptions of the quantities that have items."""
    return {name: about for name, about in record["quantities"].items() if "items" in about}


def notes(text, *flags):
    return reproaudit("import", write("r.csv", text), *flags).stderr


ANSWERS = [
    {"task": task, "id": i, "correct": int(i % step > 0)}
    for task, step in (("sums", 4), ("words", 2))
    for i in range(12)
]
CSV = table("task,id,correct", (row.values() for row in ANSWERS))
FORMS = {
    "r.csv": CSV,
    "r.tsv": CSV.replace(",", "\t"),
    "r.md": "| Task | ID | Correct |\n|---|---|---|\n"
    + "".join("| {task} | {id} | {correct} |\n".format(**row) for row in ANSWERS),
    "r.jsonl": json_lines(ANSWERS),
    "list.json": ANSWERS,
    "results.json": {"model": "a", "results": ANSWERS},
}


@pytest.mark.parametrize("name", FORMS)
def test_each_task_is_one_score_of_a_suite(name):
    record = read(FORMS[name], name=name)
    assert record["results"] == {"sums": {"correct": 0.75}, "words": {"correct": 0.5}}
    sums = record["quantities"]["sums.correct"]
    assert (sums["kind"], sums["better"], sums["suite"]) == ("score", "higher", "all tasks")
    assert (sums["passed"], sums["total"]) == (9, 12)
    assert sums["items"] == {str(i): int(i % 4 > 0) for i in range(12)}
    assert sums["stderr"] == pytest.approx(statistics.stdev(sums["items"].values()) / math.sqrt(12))
    assert imported(write("record.json", record))["quantities"] == record["quantities"]


@pytest.mark.parametrize("beside", [{}, {"results": {"time_s": 3.5}}])
def test_a_list_of_samples_in_an_object_also_gives_its_summary_the_items(beside):
    document = {"accuracy": 62.5, "words": {"acc": 0.5}, "bleu": 0.3, "samples": ANSWERS, **beside}
    found = scores(read(document, name="r.json"))
    assert {name: len(about["items"]) for name, about in found.items()} == {
        "accuracy": 24,
        "words.acc": 12,
        "samples.sums.correct": 12,
        "samples.words.correct": 12,
    }
    assert statistics.mean(found["accuracy"]["items"].values()) == 62.5


@pytest.mark.parametrize("has_task_column", [True, False])
def test_a_folder_with_a_file_for_each_task_is_a_suite(has_task_column):
    def file(task):
        rows = [row for row in ANSWERS if row["task"] == task]
        if has_task_column:
            return json_lines({**row, "max_tokens": len(task)} for row in rows)
        return json_lines({"id": row["id"], "correct": row["correct"]} for row in rows)

    found = scores(imported(folder("run", {f"{t}.jsonl": file(t) for t in ("sums", "words")})))
    assert [(s["passed"], s["suite"]) for s in found.values()] == [
        (9, "all tasks"),
        (6, "all tasks"),
    ]


@pytest.mark.parametrize("column", ["model", "flavour", "prompt"])
def test_each_system_has_its_own_suite(column):
    rows = [(system, *row.values()) for system in "ab" for row in ANSWERS]
    found = scores(read(table(f"{column},task,id,correct", rows)))
    assert {name: about["suite"] for name, about in found.items()} == {
        f"{task}.correct[{column}={system}]": f"{column}={system}"
        for system in "ab"
        for task in ("sums", "words")
    }


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("1.0", "0.0"),
        ("True", "FALSE"),
        ("yes", "no"),
        ("Y", "N"),
        ("PASS", "failed: AssertionError"),
        ("correct", "incorrect"),
        ("C", "I"),
        ("P", "F"),
        ("✅", "❌"),
    ],
)
@pytest.mark.parametrize("column", ["is_correct", "score"])
def test_spellings_of_right_and_wrong(column, right, wrong):
    record = read(table(f"task_id,{column}", [("A/0", right), ("A/1", wrong), ("A/2", right)]))
    about = record["quantities"][column]
    assert (about["items"], about["better"]) == ({"A/0": 1, "A/1": 0, "A/2": 1}, "higher")
    assert "suite" not in about
    assert not record.get("failures")


def test_a_partly_correct_answer_counts_half():
    rows = [
        {"id": i, "scores": {"match": {"value": v, "answer": "x"}}} for i, v in enumerate("CIPC")
    ]
    record = read(json_lines(rows), name="r.jsonl")
    assert record["results"] == {"scores.match": 0.625}
    assert imported(write("record.json", record))["quantities"] == record["quantities"]


def test_each_outcome_column_is_a_score_with_its_own_direction():
    header = "question_id,f1,rating,pass@10,toxic,hallucinated,wobble,label,prediction"
    rows = [(i, i / 8, i + 1, 1, i % 2, "no", i % 2, i % 2, 1) for i in range(8)]
    record = read(table(header, rows))
    assert {n: (record["results"][n], s.get("better")) for n, s in scores(record).items()} == {
        "f1": (0.4375, "higher"),
        "rating": (4.5, None),
        "pass@10": (1, "higher"),
        "toxic": (0.5, "lower"),
        "hallucinated": (0, "lower"),
        "wobble": (0.5, None),
    }


@pytest.mark.parametrize("column", ["toxic", "error", "hallucinated", "wobble"])
def test_more_of_a_harm_or_of_something_unknown_never_passes(column):
    def run(name, count):
        rows = (("accuracy", i, int(i < count)) for i in range(200))
        return write(name, table(f"task,id,{column}", rows))

    assert list(scores(imported(run("base.csv", 20)))) == [f"accuracy.{column}"]
    assert gate(run("base.csv", 20), run("head.csv", 80))["decision"] != "pass"


@pytest.mark.parametrize(
    ("column", "cell", "others"),
    [
        ("correct", "", 1),
        ("correct", None, 1),
        ("correct", "maybe", 1),
        ("correct", "error", 1),
        ("correct", -1, 1),
        ("correct", [], 1),
        ("id", None, None),
        ("error", "rate limit", None),
        ("error", 1, 0),
        ("status", "timeout", "ok"),
        ("success", False, True),
    ],
)
def test_a_missing_answer_is_a_failure_that_a_policy_can_allow(column, cell, others):
    rows = [{column: others, "id": i, "correct": i % 2} for i in range(100)]
    base = write("base.jsonl", json_lines(rows))
    rows[3][column] = cell
    head = write("head.jsonl", json_lines(rows))
    record = imported(head)
    assert record["results"]["correct"] == 49 / 99
    assert [(f["failed"], f["attempted"]) for f in record["failures"]] == [(1, 100)]
    assert gate(base, head)["decision"] != "pass"
    assert "failures_allowed" in gate(head, head, "--max-failed", "1%").codes


def test_a_reason_beside_a_wrong_answer_is_no_failure():
    results = ["passed", "timed out", "failed: NameError", "passed"]
    rows = [{"task_id": i, "result": r, "passed": r == "passed"} for i, r in enumerate(results)]
    record = read(json_lines(rows), name="r.jsonl")
    assert (record["results"], record.get("failures", [])) == ({"passed": 0.5}, [])


def test_tasks_may_have_different_metrics():
    rows = [("a", i, i % 2, "") for i in range(4)] + [("b", i, "", i / 4) for i in range(4)]
    record = read(table("task,id,correct,f1", rows))
    assert record["results"] == {"a": {"correct": 0.5}, "b": {"f1": 0.375}}
    assert not record.get("failures")


SAMPLES = {"a": [1, 0, 0, 1, 0], "b": [0, 0, 0, 0, 0], "c": [1, 1, 1, 1, 0], "d": [0, 1, 0, 0, 0]}


def test_repeated_answers_are_one_item_whatever_their_order_and_labels():
    rows = [(id, n, outcome) for id, list in SAMPLES.items() for n, outcome in enumerate(list)]
    expected = read(table("id,sample,correct", rows))["quantities"]
    assert expected["correct"]["items"] == {id: sum(list) / 5 for id, list in SAMPLES.items()}
    assert expected["correct"]["answers"] == dict.fromkeys(SAMPLES, 5)
    assert (expected["correct"]["total"], "passed" in expected["correct"]) == (4, False)
    random.Random(1).shuffle(rows)
    for text in (
        table("id,seed,correct", ((id, 100 + 7 * n, x) for id, n, x in rows)),
        table("id,epoch,correct", rows),
        table("id,correct,completion", ((id, x, f"text {n}") for id, n, x in rows)),
        json_lines({"id": id, "correct": list} for id, list in SAMPLES.items()),
    ):
        assert read(text, name="other.txt")["quantities"] == expected


def test_pass_at_k_is_the_unbiased_estimate():
    path = write("r.jsonl", json_lines({"id": id, "correct": x} for id, x in SAMPLES.items()))
    found = scores(imported(path, "--pass-at", "2"))
    assert found["correct_pass_at_2"]["items"] == pytest.approx(
        {id: 1 - math.comb(5 - sum(x), 2) / math.comb(5, 2) for id, x in SAMPLES.items()}
    )
    assert 'but "a" has 5' in refusal("import", path, "--pass-at", "6")
    assert "whole number" in refusal("import", path, "--pass-at", "0")


def test_questions_on_one_passage_share_a_cluster():
    rows = [
        {"context": f"Story number {i // 3}.", "question": f"Why {i}?", "answer": i, "em": i % 2}
        for i in range(9)
    ]
    record = read(json_lines(rows), name="r.jsonl")
    clusters = list(record["quantities"]["em"]["clusters"].values())
    assert sorted(map(clusters.count, set(clusters))) == [3, 3, 3]
    assert "Story" not in json.dumps(record)
    other = write("o.jsonl", json_lines({**row, "answer": "x"} for row in reversed(rows)))
    assert audit("r.jsonl", other)["decision"] == "reproduced"


def test_each_passage_may_number_its_own_questions():
    rows = [(passage, i, i % 2) for passage in "pq" for i in range(2)]
    items = read(table("passage_id,question_id,correct", rows))["quantities"]["correct"]["items"]
    assert list(items) == ["p/0", "p/1", "q/0", "q/1"]


def test_the_means_of_other_numbers_count_only_far_beyond_noise_or_on_request():
    def run(slowdown, extra_tokens):
        rows = ((i, i % 2, slowdown * (100 + i), 10 + i + extra_tokens) for i in range(21))
        return table("id,correct,latency_ms,output_tokens", rows)

    record = read(run(1, 0))
    assert record["results"] == {"correct": 10 / 21, "latency_ms": 110}
    assert record["details"] == {"output_tokens.mean": 20}
    assert "latency_ms and output_tokens are not held to" in notes(run(1, 0))
    assert read(run(1, 0), "--mean", "latency_ms")["results"]["latency_ms"] == 110
    assert "--mean ms: no table" in refusal("import", "r.csv", "--mean", "ms")
    base = write("base.csv", run(1, 0))
    assert audit(base, write("same.csv", run(1.1, 3)))["decision"] == "reproduced"
    slow = write("slow.csv", run(3, 0))
    assert (gate(base, slow)["decision"], audit(base, slow)["decision"]) == (
        "regression",
        "shifted",
    )
    assert gate(base, "same.csv", "--mean", "latency_ms")["decision"] == "capability_gap"
    assert gate(base, slow, "--ignore", "latency_ms")["decision"] == "pass"
    assert gate(*(write(f"{path}.json", imported(path)) for path in (base, slow))).row("latency_ms")


def test_a_row_of_two_cells_may_repeat_a_columns_name():
    rows = [(f"A/{i}", "passed" if i % 4 else "failed") for i in range(40)]
    assert read(table("task_id,passed", rows))["results"] == {"passed": 0.75}


def test_a_line_of_settings_and_a_row_of_averages_are_no_items():
    rows = [{"id": i, "correct": i % 2} for i in range(4)]
    text = json_lines([{"model": "a"}, *rows, {"id": "Average", "correct": 0.5}])
    record = read(text, name="r.jsonl")
    assert (record["quantities"]["correct"]["total"], record["settings"]) == (4, {"model": "a"})


def test_an_item_may_be_named_like_a_summary():
    rows = [(name, 0, 2.5) for name in ("sum", "mean", "sort")]
    assert read(table("question_id,correct,ms", rows))["quantities"]["correct"]["total"] == 3


def test_tasks_that_differ_only_in_case_get_a_note():
    assert '"SUMS" and "sums"' in notes(CSV.replace("sums", "SUMS", 1))


NAMES = [
    a + b for a in ("mat", "vec", "conv", "soft", "gelu") for b in ("mul", "sum", "max", "norm")
]
NOT_ITEMS = {
    "leaderboard": table("id,accuracy", ((f"m{i}", 0.3 + i / 200) for i in range(80))),
    "named systems": table("id,score", ((name, 40 + i) for i, name in enumerate(NAMES))),
    "sweep": table("id,lr,f1", ((i, (i + 1) / 1000, 0.3 + i / 200) for i in range(80))),
    "tests": table("test,passed", ((name, "true") for name in NAMES)),
    "tests with ids": table("id,result", ((name, "pass") for name in NAMES)),
    "kernels": table("id,correct,time_ms", ((name, 1, 1.5 + i) for i, name in enumerate(NAMES))),
    "requests": table("id,latency_ms,success", ((i, 10.5 + i, "true") for i in range(80))),
    "statistics": table("id,score,stddev", ((i, 40 + i, 1.5) for i in range(80))),
    "counts": table("task,correct,total", ((name, 30 + i, 50) for i, name in enumerate(NAMES))),
}


@pytest.mark.parametrize("name", NOT_ITEMS)
def test_rows_that_matter_by_themselves_are_not_averaged(name):
    record = read(NOT_ITEMS[name])
    assert not scores(record)
    assert len(record["quantities"]) >= NOT_ITEMS[name].count("\n") - 1


def test_a_guess_names_the_flags_that_settle_it():
    grades = table("id,score", ((i, i % 10 + 1) for i in range(30)))
    for text in (grades, NOT_ITEMS["leaderboard"]):
        assert "--items id" in notes(text)
        assert "--key id" in notes(text)
        assert notes(text, "--items", "id") == notes(text, "--key", "id") == ""
        assert len(scores(read(text, "--items", "id"))) == 1
        assert len(read(text, "--key", "id")["quantities"]) == text.count("\n") - 1
    assert list(scores(read(grades))) == ["score"]
    assert not scores(read(grades, "--items", "none"))
    assert "--items nr: no table has" in refusal("import", write("r.csv", grades), "--items", "nr")
    assert "cannot hold --items" in refusal("run", "plan.json", "--out", "out", "--items", "id")


def test_without_an_id_the_position_names_an_item():
    text = table("prediction,correct", [("a", 1), ("b", 0), ("a", 1)])
    assert read(text)["quantities"]["correct"]["items"] == {"0": 1, "1": 0, "2": 1}
    assert "--items row" in notes(text)
    assert notes(text, "--items", "row") == ""


def test_a_record_with_a_quantity_for_each_item_opens_as_it_is():
    record = read(CSV, "--key", "id")
    assert record["results"]["correct[id=1,task=sums]"] == 1
    assert imported(write("record.json", record)) == record


def test_import_says_how_each_column_was_used():
    path = write("r.csv", table("task,id,correct,reply", (("a", i, 1, f"r{i}") for i in range(3))))
    words = " ".join(reproaudit("import", path, "--format", "text").stdout.split())
    assert "outcome of an item correct task task id of an item id" in words
    assert "generated answer reply" in words


@pytest.mark.parametrize("name", ["mmlu-fp16.csv", "gpt4o-run1.csv", "cruxeval-half-a.csv"])
def test_published_answers(name):
    path = shared(f"scores/{name}")
    tasks = {}
    with path.open() as file:
        for row in csv.DictReader(file):
            tasks.setdefault(row["task"], {}).setdefault(row["id"], []).append(int(row["correct"]))
    means = {task: statistics.mean(map(statistics.mean, x.values())) for task, x in tasks.items()}
    found = {task: result["correct"] for task, result in imported(path)["results"].items()}
    assert found == pytest.approx(means)


def answers(name, header, rows):
    return write(f"{name}.csv", table(header, rows))


def test_samples_that_one_run_dropped_stop_a_pass():
    rows = [(i, n, int((i + n) % 3 > 0)) for i in range(60) for n in range(6)]
    base = answers("base", "id,sample,correct", rows)
    dropped = answers("dropped", "id,sample,correct", (r for r in rows if r[2] or r[0] > 20))
    verdict = gate(base, dropped)
    assert (verdict["decision"], verdict.codes[0]) == ("incomplete", "uneven_samples")
    fewer = answers("fewer", "id,sample,correct", (r for r in rows if r[1] < 3))
    assert gate(base, fewer)["decision"] == "pass"


def test_other_questions_under_the_same_ids_are_incomparable():
    def run(name, text):
        return answers(name, "id,question,correct", ((i, text.format(i), i % 2) for i in range(30)))

    base = run("base", "What is {} squared?")
    assert gate(base, run("spaced", "What is  {} squared? "))["decision"] == "pass"
    record = write("other.json", imported(run("other", "What is {} cubed?")))
    assert gate(base, record)["decision"] == "incomparable"


@pytest.mark.parametrize("column", ["latency_ms", "cost_usd"])
def test_a_rule_or_only_holds_an_incidental_mean_to_the_tolerance(column):
    base, head = (
        answers(f"r{k}", f"id,correct,{column}", ((i, i % 2, k * (100.5 + i)) for i in range(40)))
        for k in (10, 13)
    )
    assert "incidental_change" in gate(base, head).codes
    policy = write("p.json", {"rules": [{"match": column, "tolerance": "2%"}]})
    for flags in (["--policy", policy], ["--only", column]):
        assert gate(base, head, *flags).row(column)["outcome"] in ("capability_gap", "regression")


@pytest.mark.parametrize(("header", "stem"), [("id,status", "test_"), ("case_id,passed", "c")])
def test_one_new_failure_in_a_report_of_tests_does_not_pass(header, stem):
    rows = [(f"{stem}{i}", "passed") for i in range(500)]
    head = answers("head", header, [*rows[1:], (f"{stem}0", "failed")])
    assert gate(answers("base", header, rows), head)["decision"] != "pass"


def test_a_code_judges_verdicts_are_outcomes():
    verdicts = ["Accepted", "Wrong Answer", "TIME_LIMIT_EXCEEDED", "AC", "Runtime Error"]
    rows = [(i, verdicts[i % 5], i % 3) for i in range(40)]
    assert read(table("problem_id,verdict,worker", rows))["results"] == {"verdict": 0.4}


def test_a_placeholder_is_no_passage():
    rows = [(i, "none" if i > 3 else f"text {i // 2}", i % 2) for i in range(40)]
    assert len(read(table("id,context,correct", rows))["quantities"]["correct"]["clusters"]) == 4
