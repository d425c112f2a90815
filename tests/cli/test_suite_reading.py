"""Clusters, suites and repeated answers, from lm-eval's files to a record."""

import hashlib
import json
from collections import defaultdict

import pytest

from plans import calls, plan, plugin, run, saved_record
from support import audit, folder, imported, reproaudit, shared, write

STAMP = "2026-01-01T00-00-00.000000"
NESTED = {"all": ["arts", "stem"], "arts": ["law"], "stem": ["maths", "physics"], "quiz": []}


def samples(docs, outcomes=None):
    """The text of a samples file."""
    return "".join(
        json.dumps(
            {
                "doc_id": index,
                "doc": doc,
                "doc_hash": hashlib.sha256(json.dumps(doc).encode()).hexdigest(),
                "filter": "none",
                "metrics": ["acc"],
                "acc": outcomes[index] if outcomes else index % 2,
            }
        )
        + "\n"
        for index, doc in enumerate(docs)
    )


def clusters_in(path):
    """The ids in each cluster of the file's first score."""
    members = defaultdict(list)
    for name, cluster in (
        next(iter(imported(path)["quantities"].values())).get("clusters", {}).items()
    ):
        members[cluster].append(int(name))
    return sorted(members.values())


def clusters(docs):
    return clusters_in(write(f"samples_quiz_{STAMP}.jsonl", samples(docs)))


def runs_of(size, count):
    return [list(range(start, start + size)) for start in range(0, size * count, size)]


def results(metrics, model="a", **sections):
    """A results file. `metrics` lists the metrics of each task and group."""
    return {
        "results": {task: dict.fromkeys(names, 0.5) for task, names in metrics.items()},
        "versions": dict.fromkeys(metrics, 1),
        "config": {"model_args": f"pretrained={model}"},
    } | sections


def nested_results(model="a"):
    names = ["all", "arts", "stem", "law", "maths", "physics", "quiz"]
    return results({name: ["acc,none"] for name in names}, model, group_subtasks=NESTED)


def places(record):
    """The suite and role of each score that has a suite."""
    return {
        name: (score["suite"], score.get("suite_role", "task"))
        for name, score in record["quantities"].items()
        if "suite" in score
    }


def places_in(document):
    return places(imported(write("results.json", document)))


@pytest.mark.parametrize(
    ("field", "value"),
    [("passage", "text {}".format), ("dialogue_id", int), ("context", lambda n: {"lines": [n]})],
)
def test_questions_on_one_passage_share_a_cluster(field, value):
    docs = [{"question": index, field: value(index // 3)} for index in range(31)]
    assert clusters(docs) == runs_of(3, 10)


def test_copies_of_a_document_share_a_cluster():
    assert clusters([{"problem": index // 16} for index in range(48)]) == runs_of(16, 3)


def test_copies_of_questions_on_one_passage_share_a_cluster():
    docs = [{"question": index // 4, "story": f"s{index // 8}"} for index in range(80)]
    assert clusters(docs) == runs_of(8, 10)


@pytest.mark.parametrize(
    "context",
    [
        lambda _: "Answer the question.",
        lambda n: "Answer the question." if n > 20 else f"text {n}",
        lambda n: f"topic {n % 5}",
        lambda n: ["", " ", None, [], {}][n % 5] if n < 20 else f"text {n}",
    ],
)
def test_a_common_or_empty_context_is_not_a_passage(context):
    assert clusters([{"question": n, "context": context(n)} for n in range(200)]) == []


def test_a_constant_field_does_not_hide_the_passages():
    docs = [{"question": n, "context": "Read.", "article": f"a{n // 2}"} for n in range(20)]
    assert clusters(docs) == runs_of(2, 10)


def test_a_task_belongs_to_the_highest_group_that_reports_its_metric():
    assert places_in(nested_results()) == {
        "all.acc": ("all", "total"),
        "arts.acc": ("all", "subtotal"),
        "stem.acc": ("all", "subtotal"),
        "law.acc": ("all", "task"),
        "maths.acc": ("all", "task"),
        "physics.acc": ("all", "task"),
    }


def test_each_metric_and_filter_finds_its_own_group():
    both = ["em,strict", "em,flexible"]
    metrics = {"all": both[:1], "stem": both, "maths": [*both, "f1,none"], "arts": both[1:]}
    assert places_in(results(metrics, group_subtasks=NESTED)) == {
        "all.em,strict": ("all", "total"),
        "stem.em,strict": ("all", "subtotal"),
        "maths.em,strict": ("all", "task"),
        "stem.em,flexible": ("stem", "total"),
        "maths.em,flexible": ("stem", "task"),
        "maths.f1": ("stem", "task"),
    }


@pytest.mark.parametrize("order", [1, -1])
def test_cycles_and_shared_tasks_do_not_depend_on_the_order(order):
    groups = dict([("a", ["a", "b", "x"]), ("b", ["a", "y"]), ("c", ["x"])][::order])
    assert places_in(results({name: ["acc,none"] for name in "abcxy"}, group_subtasks=groups)) == {
        "a.acc": ("a", "total"),
        "b.acc": ("a", "subtotal"),
        "x.acc": ("a", "task"),
        "y.acc": ("a", "task"),
    }


def test_groups_without_listed_members_are_found_from_configs_and_aliases():
    aliases = {"all": "all", "all_stem": " - stem", "maths": "  - maths", "all_new": "all_new"}
    document = results(
        {name: ["acc,none"] for name in aliases},
        groups={"all": {}, "all_stem": {}},
        configs={"maths": {"group": ["not_run", "all_stem"]}},
    )
    for name, alias in aliases.items():
        document["results"][name]["alias"] = alias
    assert places_in(document) == {
        "all.acc": ("all", "total"),
        "all_stem.acc": ("all", "subtotal"),
        "maths.acc": ("all", "task"),
    }


def test_version_0_3_shows_a_suite_by_a_shared_prefix():
    metrics = {name: ["acc"] for name in ["exam-law", "exam-maths", "lone-task", "quiz"]}
    assert places_in(results(metrics)) == {
        "exam-law.acc": ("exam", "task"),
        "exam-maths.acc": ("exam", "task"),
    }


def test_published_groups_are_suites():
    path = shared("public/lm-eval-results-0.4/qwen2.5-1.5b-groups-a.json")
    groups = json.loads(path.read_text())["group_subtasks"]
    expected = {f"{task}.acc": (group, "task") for group in groups for task in groups[group]}
    expected |= {f"{group}.acc": (group, "total") for group in groups if groups[group]}
    assert places(imported(path)) == expected


def test_a_folder_keeps_suites_and_clusters_in_its_record():
    docs = [{"question": n, "passage": f"p{n // 2}"} for n in range(20)]
    files = {f"results_{STAMP}.json": nested_results(), f"samples_law_{STAMP}.jsonl": samples(docs)}
    record = imported(folder("out", files))
    law = record["quantities"]["law.acc"]
    assert (law["suite"], len(set(law["clusters"].values()))) == ("all", 10)
    assert imported(write("record.json", record))["quantities"] == record["quantities"]


def test_two_models_in_one_run_have_a_suite_each():
    second = nested_results("b")
    del second["results"]["law"]
    found = places(imported(folder("out", {"a.json": nested_results(), "b.json": second})))
    assert found["maths.acc[pretrained=a]"] == found["law.acc"] == ("all[pretrained=a]", "task")
    assert found["all.acc[pretrained=b]"] == ("all[pretrained=b]", "total")


def test_the_runner_nests_a_suite_as_it_nests_the_scores():
    write("results.json", nested_results())
    plugin('answer(files=["results.json"])')
    run(plan({"cold": {"plugin": "fake"}, "warm": {"plugin": "fake"}}))
    found = places(saved_record("r1"))
    assert found["cold.law.acc"] == ("cold.all", "task")
    assert found["warm.all.acc"] == ("warm.all", "total")
    assert len(calls()) == 4


def launch_files(day, outcomes, tasks=("law",)):
    """The files of one launch of lm-eval, in which each of `tasks` has these outcomes."""
    stamp = STAMP.replace("01T", f"0{day}T")
    document = nested_results()
    files = {f"results_{stamp}.json": document}
    for task in tasks:
        document["results"][task]["acc,none"] = sum(outcomes) / len(outcomes)
        docs = [{"question": n} for n in range(len(outcomes))]
        files[f"samples_{task}_{stamp}.jsonl"] = samples(docs, outcomes)
    return files


def test_a_task_counts_once_in_a_folder_of_several_launches():
    tasks = ("law", "quiz")
    files = launch_files(1, [1, 1, 0, 0], tasks) | launch_files(2, [1, 0, 1, 0], tasks)
    record = imported(folder("out", files))
    found = places(record)
    assert found["law.acc[file_format=lm-eval samples]"] == ("all", "task")
    assert found["law.acc[file_format=lm-eval results]"] == ("all", "subtotal")
    assert found["quiz.acc[file_format=lm-eval samples]"] == ("quiz", "task")
    assert found["quiz.acc[file_format=lm-eval results]"] == ("quiz", "total")
    items = record["quantities"]["law.acc[file_format=lm-eval samples]"]["items"]
    assert list(items.values()) == [1, 0.5, 0.5, 0]


def merged(*descriptions):
    files = {
        f"run{number}.json": {
            "schema": "reproaudit.run/1",
            "results": {"acc": 0.5},
            "quantities": {"acc": description},
        }
        for number, description in enumerate(descriptions, 1)
    }
    return imported(folder("out", files)).get("quantities", {}).get("acc", {})


def merged_items(*repeats):
    return merged(*({"items": items} for items in repeats)).get("items")


def test_repeats_are_averaged_by_id():
    same = {"items": {"a": 1, "b": 0}}
    assert merged(same, same, {"items": {"b": 1, "a": 0}}, same) == {
        "items": {"a": 0.75, "b": 0.25},
        "answers": {"a": 4, "b": 4},
    }


def test_repeats_keep_their_clusters_and_add_up_their_answers():
    def item(outcome, answers):
        return {"items": {"a": outcome}, "answers": {"a": answers}, "clusters": {"a": "p"}}

    assert merged(item(0.25, 4), item(0.75, 4)) == item(0.5, 8)


def test_identical_repeats_add_no_answers():
    same = {"items": {"a": 1, "b": 0}}
    assert merged(same, {"items": {"b": 0, "a": 1}}) == same


def test_repeats_of_different_items_keep_only_the_score():
    assert merged_items({"a": 1, "b": 0}, {"a": 1, "c": 0}) is None


def classes(*records):
    return {row["name"]: row["class"] for row in audit(*records)["quantities"]}


@pytest.mark.parametrize(
    ("settings", "quiz"),
    [
        ({"chat": {"temperature": 0.7}}, "deterministic"),
        ({"tasks": {"chat": {"decoding": {"do_sample": True}}}}, "deterministic"),
        ({"decoding": {"temperature": 0.7}}, "noisy"),
    ],
)
def test_a_temperature_applies_to_the_scores_that_it_names(settings, quiz):
    scores = {"chat": {"acc": 0.5}, "quiz": {"acc": 0.5}}
    paths = [write(f"{name}.json", {"results": scores, "settings": settings}) for name in "ab"]
    assert classes(*paths) == {"chat.acc": "noisy", "quiz.acc": quiz}


def test_a_file_s_temperature_applies_to_its_own_scores():
    files = {
        "chat.json": {"results": {"pass_rate": 0.5}, "settings": {"temperature": 0.7}},
        "quiz.json": {"results": {"acc": 0.5}},
    }
    saved = write("saved.json", imported(folder("a", files)))
    expected = {"pass_rate": "noisy", "acc": "deterministic"}
    assert classes("a", saved) == classes(saved, "a") == expected


@pytest.mark.parametrize(
    ("keys", "quiz"), [({}, "deterministic"), ({"context": {"temperature": 0.7}}, "noisy")]
)
def test_a_measurement_s_temperature_applies_to_its_own_scores(keys, quiz):
    plugin('answer(results={settings["name"]: 0.5})')
    settings = {"chat": {"name": "pass_rate", "temperature": 1, "seed": 1}, "quiz": {"name": "acc"}}
    run(plan({name: {"plugin": "fake", "settings": settings[name]} for name in settings}, **keys))
    assert classes("out/r1.json", "out/r2.json") == {"pass_rate": "noisy", "acc": quiz}


def measure(measurements, **keys):
    """Performs one run and returns its record."""
    result = reproaudit("run", plan(measurements, audit={"runs": 1}, **keys), "--out", "out")
    assert result.returncode == 0, result.stderr
    return saved_record("r1")


def served_score(flips):
    """A plugin whose total never changes. With `flips`, its two items swap in each launch."""
    plugin(f"""
        right = int({flips} and call % 2)
        score = {{"items": {{"a": right, "b": 1 - right}}, "clusters": {{"b": "p"}}, "suite": "s"}}
        answer(results={{"acc": 0.5}}, quantities={{"acc": score}})
    """)
    return {"plugin": "fake", "settings": {"url": "http://127.0.0.1:1", "seed": 1}}


@pytest.mark.parametrize(
    ("flips", "keys", "launches"),
    [(False, {}, 2), (True, {}, 5), (True, {"repeat": False}, 1), (False, {"repeat": True}, 5)],
)
def test_a_served_score_is_launched_until_its_items_repeat(flips, keys, launches):
    measure({"m": served_score(flips) | keys}, rounds=4)
    assert len(calls()) == launches


def test_the_rounds_of_a_score_become_its_answers():
    score = measure({"m": served_score(flips=True)}, rounds=3)["quantities"]["acc"]
    assert score["suite"] == "s"
    assert score["items"] == pytest.approx({"a": 1 / 3, "b": 2 / 3})
    assert (score["answers"], score["clusters"]) == ({"a": 3, "b": 3}, {"b": "p"})


def test_launches_may_list_different_numbers_of_failed_cases():
    plugin("""
        failed = dict.fromkeys("abc"[:call], 0)
        score = {"items": failed, "passed": 10 - call, "total": 10}
        answer(results={"acc": 1 - call / 10}, quantities={"acc": score})
    """)
    record = measure({"m": {"plugin": "fake", "repeat": True}})
    assert "failures" not in record
    assert "items" not in record["quantities"]["acc"]
    assert record["results"]["acc"] == pytest.approx(0.75)
