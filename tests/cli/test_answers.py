"""Generated answers: the kind of change, its cause, and what reports and bundles show."""

import json
import random
import re
from pathlib import Path

import pytest

from records import audited, files, frozen, gated, record, rule, table_rows
from support import audit, gate, refusal, reproaudit, shared, write

WORDS = [" the", " cat", " sat", " on", " a", " mat", "."]


def answer(id, turn=None, margin=0.02, shift=0.0, **fields):
    """An answer in which " dog" trails " cat" by `margin`. With `turn`, it leads by that much."""
    tokens = [[word, -0.5 - shift, word, -0.5 - shift, " zebra", -9.0] for word in WORDS]
    top, second, lead = (" cat", " dog", margin) if turn is None else (" dog", " cat", turn)
    tokens[1] = [top, -0.7, top, -0.7, second, -0.7 - lead]
    text = "".join(token[0] for token in tokens)
    return {"id": str(id), "text": text, "tokens": tokens, "prompt_tokens": 20} | fields


def run(*answers, count=8, results=None, **fields):
    """A record that starts with `answers`, and is filled up with plain ones."""
    rest = [answer(i, **fields) for i in range(len(answers), count)]
    return record(results or {}, schema="reproaudit.run/1", generated_answers=[*answers, *rest])


def without_tokens(content):
    for entry in content["generated_answers"]:
        entry.pop("tokens", None)
    return content


def outcome(verdict):
    outputs = verdict["outputs"]
    return verdict["decision"], outputs["kind"], outputs.get("cause"), outputs["changed"]


def test_equal_text_is_identical_whatever_the_log_probabilities():
    verdict = audited(run(), run(shift=0.3))
    assert outcome(verdict) == ("reproduced", "identical", None, 0)
    assert (verdict["strength"], verdict["outputs"]["compared"]) == ("established", 8)
    assert verdict["reason"] == "The text of all 8 answers is identical."


def test_near_ties_pass_with_a_finding_unless_the_policy_says_exact():
    runs = run(), run(answer(0, turn=0.01), shift=0.002)
    verdict = gated(*runs)
    assert outcome(verdict) == ("pass", "near_ties", "arithmetic", 1)
    assert (verdict["strength"], verdict.codes) == ("observed", ["near_ties"])
    (group,) = verdict["outputs"]["groups"]
    assert (group["first_token"], group["first_character"]) == (2, 6)
    assert group["largest_margin"] == pytest.approx(0.02, rel=1e-4)
    for policy in ({"outputs": {"exact": True}}, {"default": {"exact": True}}):
        assert gated(*runs, policy=policy)["decision"] == "regression"


@pytest.mark.parametrize(
    ("base", "head", "cause", "code"),
    [
        (run(margin=0.5), run(answer(0, turn=0.01), margin=0.5), "model", "model_differs"),
        (run(), run(answer(0, turn=2)), "model", "model_differs"),
        (run(), run(answer(0, turn=0.01), shift=0.05), "model", "model_differs"),
        (run(), run(answer(0, turn=0.01), prompt_tokens=7), "template", "template_changed"),
        (run(), run(answer(0, turn=-0.02)), "sampler", "sampler_on"),
        (run(answer(0, turn=-0.02)), run(), "sampler", "sampler_on"),
    ],
)
def test_each_cause_of_different_answers_is_named(base, head, cause, code):
    assert outcome(gated(base, head)) == ("regression", "different", cause, 1)
    verdict = audited(base, head)
    assert (verdict["decision"], verdict.codes) == ("diverged", [code])


def test_a_model_that_differs_is_not_called_a_bug():
    assert "cannot tell quantisation from a bug" in gated(run(), run(answer(0, turn=2)))["reason"]


def test_a_token_outside_the_list_is_never_a_near_tie():
    head = answer(0)
    head["tokens"][1] = [" ox", -0.7, " ox", -0.7, " cow", -0.71]
    head["text"] = head["text"].replace("cat", "ox")
    verdict = gated(run(), run(head))
    assert outcome(verdict) == ("capability_gap", "unexplained", None, 1)
    assert "outside the other's list" in verdict.finding("answers_changed")["message"]


@pytest.mark.parametrize(("old", "new"), [(" the", "<|start|> the"), (" dog", " <|start|> dog")])
def test_a_near_tie_does_not_explain_text_that_parts_before_it(old, new):
    head = answer(0, turn=0.01)
    head["text"] = head["text"].replace(old, new)
    assert outcome(gated(run(), run(head))) == ("capability_gap", "unexplained", None, 1)


def test_a_near_tie_is_found_in_trimmed_reasoning():
    def thought(entry):
        entry["tokens"].insert(0, ["<think>", -0.1, "<think>", -0.1])
        return run(entry | {"text": f"⟦reasoning⟧{entry['text'].strip()}⟦/reasoning⟧"})

    assert outcome(gated(thought(answer(0)), thought(answer(0, turn=0.01))))[1] == "near_ties"


def test_changes_without_log_probabilities_are_a_gap_unless_allowed():
    runs = without_tokens(run()), without_tokens(run(answer(0, turn=0.01)))
    assert outcome(gated(*runs)) == ("capability_gap", "unexplained", None, 1)
    assert gated(*runs, "--max-changed", "12%")["decision"] == "capability_gap"
    verdict = gated(*runs, "--max-changed", "12.5%")
    assert (verdict["decision"], verdict.codes) == ("pass", ["answers_changed"])


def test_a_score_decides_and_changed_text_is_a_finding():
    def scored(*answers):
        return run(*answers, results={"acc": 0.5}, scored=True)

    runs = scored(), scored(answer(0, turn=2, scored=True))
    verdict = audited(*runs, policy={"default": {"exact": True}})
    assert outcome(verdict) == ("reproduced", "different", "model", 1)
    assert "have a score" in verdict.finding("model_differs")["message"]
    assert audited(*runs, policy={"outputs": {"exact": True}})["decision"] == "diverged"


def test_sampled_answers_are_expected_to_differ_but_prove_nothing():
    def sampled(*answers, **more):
        return without_tokens(run(*answers, sampled=True, **more))

    changed = answer(0, turn=1, sampled=True)
    assert outcome(gated(sampled(), sampled(changed)))[::2] == ("capability_gap", "sampling")
    timed = {"results": {"tps": 50.5}}
    assert gated(sampled(**timed), sampled(changed, **timed))["decision"] == "pass"


def test_the_policy_sets_the_limits_and_can_leave_the_answers_out():
    runs = run(results={"ppl": 9}), run(answer(0, turn=0.2), shift=0.015, results={"ppl": 9})
    assert gated(*runs, policy={"outputs": {"max_margin": 0.25}})["decision"] == "regression"
    wide = {"outputs": {"max_margin": 0.25, "max_gap": 0.02}}
    assert outcome(gated(*runs, policy=wide))[:2] == ("pass", "near_ties")
    assert gated(*runs, policy=rule("outputs", advisory=True))["decision"] == "pass"
    for flags in (["--ignore", "outputs"], ["--only", "ppl"]):
        verdict = gated(*runs, *flags)
        assert (verdict["decision"], verdict.codes, "outputs" in verdict) == (
            "pass",
            ["left_out"],
            False,
        )
    assert gated(*runs, "--only", "outputs")["decision"] == "regression"


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ({"max_margin": -1}, "max_margin: expected a number of nats"),
        ({"max_changed": 10}, "max_changed: 10 could mean"),
        ({"exact": "yes"}, "exact: expected true or false"),
        ({"margin": 1}, 'unknown key "margin"'),
    ],
)
def test_a_faulty_limit_is_refused(section, words):
    policy = write("p.json", {"outputs": section})
    assert words in refusal("gate", *files(run(), run()), "--policy", policy)


def test_harmless_pilots_set_the_limits():
    policy, _ = frozen(run(), run(answer(0, turn=0.15), shift=0.015))
    rerun = run(answer(0, turn=0.25), shift=0.02)
    assert gated(run(), rerun)["decision"] == "regression"
    assert gated(run(), rerun, policy=policy)["decision"] == "pass"
    assert gated(run(), run(answer(0, turn=1)), policy=policy)["decision"] == "regression"


@pytest.mark.parametrize(("turn", "margin", "warns"), [(0.2, "0.4", False), (0.3, "0.6", True)])
def test_freeze_shows_the_limits_and_warns_if_they_are_wide(turn, margin, warns):
    pilots = files(run(), run(answer(0, turn=turn)))
    page = " ".join(reproaudit("freeze", *pilots, "--format", "text").stdout.split())
    assert f"Limits for answers: a margin of {margin} nats, a gap of 0.01 nats" in page
    assert ("6 times the defaults" in page, "harmless reruns" in page) == (warns, warns)


def test_pilots_without_log_probabilities_set_the_share():
    def changed(count):
        return without_tokens(run(*(answer(i, turn=1) for i in range(count))))

    policy, _ = frozen(changed(0), changed(1))
    assert gated(changed(0), changed(2), policy=policy)["decision"] == "pass"
    assert gated(changed(0), changed(3), policy=policy)["decision"] == "capability_gap"


def test_pilots_with_another_template_are_refused():
    pilots = files(run(), run(answer(0, turn=1), prompt_tokens=7))
    result = reproaudit("freeze", *pilots, "-o", "p.json")
    assert (result.returncode != 0, Path("p.json").exists()) == (True, False)
    assert "the template or the sampler differ" in result.stderr


def test_answers_pair_in_any_order_and_by_prompt_if_the_ids_do_not_match():
    def numbered(order, stem=""):
        entries = ({"prompt_digest": f"p{n}", "text": f"answer {n}"} for n in order)
        return run(*(entry | {"id": f"{stem}{i}"} for i, entry in enumerate(entries)))

    for head in (numbered(reversed(range(8))), numbered(range(8), "request-")):
        assert outcome(audited(numbered(range(8)), head))[:2] == ("reproduced", "identical")
    other = audited(numbered(range(8)), numbered(range(10, 18)))
    assert (other["decision"], other.codes[0]) == ("incomparable", "different_prompts")


def test_missing_and_extra_answers_never_pass_in_silence():
    verdict = gated(run(), run(count=7))
    assert (verdict["decision"], verdict.codes) == ("incomplete", ["missing_answers"])
    assert audited(run(count=7), run())["decision"] == "incomplete"
    assert gated(run(count=7), run()).codes == ["extra_answers"]
    with_text, bare = run(results={"ppl": 9}), {"ppl": 9}
    assert gated(with_text, bare)["decision"] == "incomplete"
    verdict = audited(bare, with_text)
    assert (verdict["decision"], verdict.codes) == ("reproduced", ["extra_answers"])


def test_empty_answers_never_pass_in_silence():
    blank = [{"id": str(i), "text": " \n"} for i in range(8)]
    assert gated(run(), run(blank[0]), "--max-changed", "50%")["decision"] == "incomplete"
    assert gated(run(*blank), run(*blank))["decision"] == "incomplete"
    verdict = gated(run(blank[0]), run(blank[0]))
    assert (verdict["decision"], verdict.codes) == ("pass", ["empty_answers"])


def test_a_duplicate_is_reported_and_compared():
    same, other = (run(*map(answer, range(8)), answer(3, turn=turn)) for turn in (None, 2))
    assert gated(run(), same).codes == ["duplicated_answers"]
    assert outcome(gated(run(), other)) == ("regression", "different", "model", 1)
    assert audited(other, run())["decision"] == "diverged"


def test_each_run_and_label_has_its_own_kind():
    loaded = [answer(i, turn=0.01 if i < 2 else None, label="load") for i in range(8)]
    outputs = audited(run(), run(*map(answer, range(8)), *loaded), run())["outputs"]
    assert (outputs["compared"], outputs["changed"]) == (8, 2)
    assert [(g["run"], g.get("label"), g["kind"]) for g in outputs["groups"]] == [
        (1, "load", "near_ties"),
        (1, None, "identical"),
        (2, None, "identical"),
    ]


def test_an_answer_that_one_repeat_lost_is_missing():
    repeats = [answer(i, label=label) for label in ("first", "second") for i in range(8)]
    assert gated(run(), run(*repeats))["decision"] == "pass"
    verdict = gated(run(), run(*repeats[:-1]))
    assert (verdict["decision"], verdict.codes) == ("incomplete", ["missing_answers"])


def texts(*answers):
    return run(*({"id": str(i), "text": text} for i, text in enumerate(answers)), count=0)


@pytest.mark.parametrize("command", ["gate", "audit"])
@pytest.mark.parametrize("view", ["text", "md", "html"])
def test_every_view_marks_the_first_difference(command, view):
    paths = files(texts("Café é\nnoir", "same"), texts("Café è", "same"))
    page = reproaudit(command, *paths, "--format", view).stdout
    assert "Café ▶é↵noir" in page
    assert "Café ▶è" in page
    assert "character 6" in page


def test_answers_stay_text():
    hostile = "<script>x</script> | [a](b) `c` \x1b[31m @name"
    paths = files(texts("ok"), texts(hostile))
    pages = {view: reproaudit("gate", *paths, "--format", view).stdout for view in ("md", "html")}
    assert "<script>x" not in pages["md"] + pages["html"]
    assert all(len(row) == 3 for row in table_rows(pages["md"].replace("\\|", ""), "prompt"))
    assert "\x1b" not in reproaudit("gate", *paths, "--format", "text").stdout


def test_a_bundle_has_hashes_and_only_the_excerpts_that_it_shows():
    def long(i, **fields):
        entry = answer(i, prompt=f"prompt-{i}-text", **fields)
        return entry | {"text": f"opening-{i} " + "x" * 60 + entry["text"] + "y" * 80 + " closing"}

    base = run(*(long(i, margin=1 + i) for i in range(8)))
    head = run(*(long(i, turn=0.5) for i in range(8)))
    paths = files(base, head)
    verdict = gate(*paths, "--bundle", "out")
    published = "".join(path.read_text() for path in Path("out").rglob("*") if path.is_file())
    assert not re.search("opening|closing|zebra", published)
    assert set(re.findall(r"prompt-(\d)-text", published)) == set("34567")
    assert json.loads(Path("out/verdict.json").read_text())["outputs"] == verdict["outputs"]
    assert reproaudit("verify", "out").returncode == 0


def test_a_bundle_shows_answers_that_differ_at_their_start_or_end():
    verdict = audit(*files(texts("yes", "one"), texts("no", "one more")), "--bundle", "out")
    assert [example["shared"] for example in verdict["outputs"]["examples"]] == ["", "one"]
    assert json.loads(Path("out/verdict.json").read_text())["outputs"] == verdict["outputs"]


def index_rows():
    lines = (shared("generations") / "INDEX.md").read_text().splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    return [row for row in rows if row and row[0].endswith(".jsonl")]


def test_real_replies_get_the_kind_and_the_figures_of_their_index():
    reference = shared("generations") / "reference.jsonl"
    assert len(index_rows()) >= 9
    for name, kind, flags, changed, first, _, margin, gap, shared_tokens, *_ in index_rows():
        lines = reference.with_name(name).read_text().splitlines(keepends=True)
        random.Random(1).shuffle(lines)
        outputs = audit(reference, write("head.jsonl", "".join(lines)))["outputs"]
        (group,) = outputs["groups"]
        expected = "identical" if changed == "0" else "near_ties"
        expected = "different" if kind in ("quantised", "broken") else expected
        assert (outputs["kind"], outputs["changed"]) == (expected, int(changed)), name
        assert group["shared_tokens"] == int(shared_tokens), name
        assert ("template" in flags, "penalty" in flags) == (
            outputs.get("cause") == "template",
            outputs.get("cause") == "sampler",
        )
        if first:
            assert group["first_token"] == float(first), name
            assert group["largest_margin"] == pytest.approx(float(margin), abs=1e-3), name
        if gap != "none":
            assert group["gap"] == pytest.approx(float(gap), abs=1e-4), name
