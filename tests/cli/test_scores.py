"""Scores over items: the tests, the intervals, suites, pilots and what the reports say."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from records import audited, files, frozen, gated, record, rule, table_rows
from support import audit, gate, refusal, reproaudit, shared, write


def padded_interval(differences, step, confidence=0.95):
    """scipy's t interval for the mean, as wide as if four more answers had flipped."""
    count = len(differences)
    error = np.hypot(stats.sem(differences), 2 * step / count)
    return list(stats.t.interval(confidence, count - 1, np.mean(differences), error))


def scored(outcomes):
    items = {f"q{i}": outcome for i, outcome in enumerate(outcomes)}
    return record({"acc": float(np.mean(outcomes))}, quantities={"acc": {"items": items}})


def flipped(both, lost, gained, neither):
    """A base and a head, from the numbers of items passed by both, base only, head only, none."""
    return (
        scored([1] * (both + lost) + [0] * (gained + neither)),
        scored([1] * both + [0] * lost + [1] * gained + [0] * neither),
    )


@pytest.mark.parametrize(
    ("table", "decision"),
    [
        ((23, 1, 0, 6), "capability_gap"),
        ((150, 20, 5, 25), "regression"),
        ((150, 20, 12, 18), "capability_gap"),
        ((150, 5, 20, 25), "pass"),
        ((900, 12, 0, 88), "capability_gap"),  # real, and perhaps beyond the tolerance
        ((9000, 120, 0, 880), "pass"),
    ],
)
def test_items_are_paired_by_mcnemars_exact_test(table, decision):
    both, lost, gained, _ = table
    verdict = gated(*flipped(*table))
    quantity = verdict.row("acc")
    assert (verdict["decision"], quantity["test"]) == (decision, "mcnemar")
    assert quantity["items"]["p"] == pytest.approx(
        stats.binomtest(lost, lost + gained).pvalue, rel=1e-5
    )
    assert set(quantity["items"]["down"]) == {f"q{both + i}" for i in range(lost)}
    assert len(quantity["items"]["up"]) == gained
    if lost > gained:
        one_sided = stats.binomtest(lost, lost + gained, alternative="greater").pvalue
        assert quantity["p"] == pytest.approx(one_sided, rel=1e-5)
    if decision == "capability_gap":
        assert quantity["items_needed"] > sum(table)
        assert "too few items" in verdict["next_step"]


def test_graded_outcomes_get_a_sign_flip_test_and_a_t_interval():
    before = np.array([0.5, 0.75, 1, 0.25, 0.5, 1, 0.75, 0.5, 1, 0.25, 0.75, 1])
    steps = np.array([-1, -2, 0, 1, -1, -2, -1, 0, -3, -1, 1, -2]) / 4
    quantity = gated(scored(before.tolist()), scored((before + steps).tolist())).row("acc")
    exact = stats.permutation_test((steps,), np.sum, permutation_type="samples", alternative="less")
    assert (quantity["test"], quantity["p"]) == (
        "item_differences",
        pytest.approx(exact.pvalue, rel=1e-5),
    )
    assert quantity["items"]["interval"] == pytest.approx(padded_interval(steps, 0.25), rel=1e-5)


def test_a_score_that_is_declared_exact_allows_no_loss():
    assert gated(*flipped(23, 1, 0, 6), policy=rule(exact=True))["decision"] == "regression"


def test_flipped_items_are_reported_even_when_the_totals_agree():
    for verdict in (audited(*flipped(50, 9, 9, 32)), gated(*flipped(50, 9, 9, 32))):
        assert verdict["counts"]["failing"] == 0
        message = verdict.finding("items_flipped")["message"]
        assert "18 of 100 items" in message
        assert "the totals agree" in message


def test_scores_over_different_items_are_incomparable():
    base, head = flipped(5, 0, 0, 5)
    head["quantities"]["acc"]["items"]["other"] = head["quantities"]["acc"]["items"].pop("q0")
    assert gated(base, head)["decision"] == "incomparable"


def test_items_are_paired_even_if_the_records_list_only_the_failed_items():
    def run(*failed):
        description = {"passed": 20 - len(failed), "total": 20, "items": dict.fromkeys(failed, 0)}
        if not failed:
            del description["items"]
        return record({"acc": 1 - len(failed) / 20}, quantities={"acc": description})

    items = gated(run("a", "b"), run("b", "c", "d")).row("acc")["items"]
    assert (items["count"], items["down"], items["up"]) == (20, ["c", "d"], ["a"])
    assert gated(run(), run("a")).row("acc")["items"]["down"] == ["a"]


def test_an_unknown_metric_with_a_standard_error_is_tested_as_a_score():
    description = {"wobble": {"expect": "deterministic", "stderr": 0.14}}
    base, head = (record({"wobble": k / 13}, quantities=description) for k in (7, 5))
    assert gated(base, head)["decision"] == "capability_gap"


def test_the_interval_is_a_paired_t_interval_with_four_more_flips():
    differences = np.repeat([0, -1, 1], [175, 20, 5])
    runs = flipped(150, 20, 5, 25)
    for verdict, confidence in ((gated(*runs), 0.9), (audited(*runs), 0.95)):
        quantity = verdict.row("acc")
        expected = np.array(padded_interval(differences, 1, confidence)) / 0.85
        assert quantity["interval"] == pytest.approx(expected, rel=1e-5)
        assert quantity["confidence"] == confidence


def test_grades_with_no_common_step_get_nearly_the_exact_p():
    rng = np.random.default_rng(5)
    before = rng.uniform(0.4, 0.9, 14)
    steps = rng.normal(-0.05, 0.08, 14)
    exact = stats.permutation_test(
        (steps,), np.sum, permutation_type="samples", alternative="less", n_resamples=2**14
    ).pvalue
    p = gated(scored(before.tolist()), scored((before + steps).tolist())).row("acc")["p"]
    assert 0.9999 * exact <= p <= 1.1 * exact


def test_thousands_of_flips_get_nearly_mcnemars_p():
    p = gated(*flipped(1000, 1600, 1450, 1000)).row("acc")["p"]
    assert p == pytest.approx(stats.binomtest(1600, 3050, alternative="greater").pvalue, rel=0.01)


def test_questions_on_one_passage_are_one_unit():
    base, head = flipped(70, 20, 5, 5)
    assert gated(base, head)["decision"] == "regression"
    for run in (base, head):
        run["quantities"]["acc"]["clusters"] = {f"q{i}": f"p{i // 5}" for i in range(100)}
    quantity = gated(base, head).row("acc")
    assert (quantity["outcome"], quantity["test"]) == ("capability_gap", "item_differences")
    assert quantity["p"] == pytest.approx(stats.binomtest(4, 5, alternative="greater").pvalue)
    by_passage = np.repeat([0, -1, 1], [15, 4, 1])
    assert quantity["items"]["interval"] == pytest.approx(
        padded_interval(by_passage, 1 / 5), rel=1e-5
    )


def test_a_gap_in_repeated_samples_asks_for_samples_that_would_settle_it():
    def run(rng, chances, samples):
        content = scored((rng.binomial(samples, chances) / samples).tolist())
        content["quantities"]["acc"]["answers"] = {f"q{i}": samples for i in range(len(chances))}
        return content

    rng = np.random.default_rng(3)
    chances = np.linspace(0.3, 0.9, 30)
    verdicts = (gated(run(rng, chances, 8), run(rng, chances - 0.05, 8)) for _ in range(20))
    verdict = next(v for v in verdicts if "samples_needed" in v.row("acc"))
    quantity = verdict.row("acc")
    assert verdict["decision"] == "capability_gap"
    samples = int(quantity["samples_needed"])
    assert f"{samples} samples for each item" in verdict["next_step"]
    loss = -quantity["items"]["difference"]
    reruns = [
        gated(run(rng, chances, samples), run(rng, chances - loss, samples)) for _ in range(20)
    ]
    assert sum(rerun["decision"] == "regression" for rerun in reruns) >= 12


@pytest.mark.parametrize(("temperature", "share"), [(0, 0.5), (1, 1)])
def test_counts_alone_get_a_normal_test_with_an_assumed_flip_rate(temperature, share):
    base, head = (
        record({"passed": k, "total": 200}, settings={"temperature": temperature})
        for k in (170, 155)
    )
    errors = [stats.sem(np.repeat([1, 0], [k, 200 - k])) for k in (170, 155)]
    quantity = gated(base, head).row("score")
    z = (15 - 0.5) / (200 * np.sqrt(share) * np.hypot(*errors))
    assert (quantity["test"], quantity["p"]) == ("counts", pytest.approx(stats.norm.sf(z), 1e-5))
    interval = np.array(stats.norm.interval(0.9, -0.075, np.hypot(*errors))) / 0.85
    assert quantity["interval"] == pytest.approx(interval, rel=1e-5)


def test_a_standard_error_gives_the_same_result_as_the_counts_behind_it():
    def with_error(k):
        return {"acc": k / 200, "acc_stderr": stats.sem(np.repeat([1, 0], [k, 200 - k]))}

    by_error = gated(with_error(170), with_error(155)).row("acc")
    by_counts = gated({"passed": 170, "total": 200}, {"passed": 155, "total": 200}).row("score")
    assert by_error["test"] == "standard_errors"
    assert by_error["p"] == pytest.approx(by_counts["p"], rel=1e-4)


def test_three_lost_items_are_no_regression_although_a_perfect_score_has_no_error():
    verdict = gated({"passed": 30, "total": 30}, {"passed": 27, "total": 30})
    assert verdict["decision"] == "capability_gap"


def test_items_do_not_excuse_a_score_that_is_not_their_mean():
    base, head = flipped(800, 0, 0, 200)
    head["results"]["acc"] = 0.7
    assert gated(base, head)["decision"] == "regression"
    assert audited(base, head)["decision"] == "diverged"


def test_an_item_without_an_outcome_needs_a_recorded_failure():
    base, head = flipped(800, 0, 0, 200)
    head["quantities"]["acc"]["items"]["q999"] = None
    assert gated(base, head, "--max-failed", "1%")["decision"] == "incomparable"
    head["failures"] = [{"reason": "timed out", "failed": 1, "attempted": 1000}]
    assert gated(base, head)["decision"] == "incomplete"
    assert gated(base, head, "--max-failed", "1%")["decision"] == "pass"


def test_flips_that_go_both_ways_are_noise_with_a_rate():
    verdict = audited(*flipped(1030, 20, 22, 247))
    quantity = verdict.row("acc")
    assert (verdict["decision"], verdict["strength"]) == ("reproduced", "established")
    assert (quantity["class"], quantity["basis"]) == ("noisy", "measured")
    assert quantity["items"]["flip_rate"] == pytest.approx(42 / 1319, rel=1e-5)
    assert verdict.codes == ["items_flipped"]
    assert "flip rate of 3.18%" in verdict.finding("items_flipped")["message"]


@pytest.mark.parametrize(
    ("table", "decision"),
    [
        ((70, 8, 3, 19), "capability_gap"),
        ((700, 80, 30, 190), "shifted"),
        ((700, 30, 80, 190), "shifted"),
        ((700, 50, 0, 250), "diverged"),
    ],
)
def test_an_audit_of_a_score_that_is_out_of_tolerance(table, decision):
    assert audited(*flipped(*table))["decision"] == decision


def test_perplexity_stays_deterministic_beside_a_noisy_score():
    base, head = flipped(1030, 20, 22, 247)
    base["results"]["ppl"], head["results"]["ppl"] = 10.0, 10.3
    assert audited(base, head)["decision"] == "diverged"


def test_an_exact_score_fails_on_changed_items_even_if_the_totals_agree():
    runs, exact = flipped(50, 1, 1, 48), rule(exact=True)
    assert audited(*runs, policy=exact)["decision"] == "diverged"
    verdict = gated(*runs, policy=exact)
    assert (verdict["decision"], verdict.codes[0]) == ("regression", "exact_items_changed")
    assert gated(*flipped(50, 0, 1, 49), policy=exact)["decision"] == "pass"


def test_a_real_change_within_the_tolerance_passes_with_a_finding():
    for judge in (gated, audited):
        verdict = judge(*flipped(9000, 130, 40, 830))
        assert verdict["strength"] == "established"
        assert "fell by 0.986%" in verdict.finding("real_change_within_tolerance")["message"]


def test_an_observed_pass_says_what_it_cannot_rule_out():
    verdict = gated(*flipped(75, 5, 5, 15))
    loss = -padded_interval(np.repeat([0, -1, 1], [90, 5, 5]), 1, 0.9)[0] / 0.8
    assert verdict["strength"] == "observed"
    assert (
        f"cannot rule out a loss of up to {np.ceil(1000 * loss) / 10}% in acc" in verdict["reason"]
    )


def suite(*tables, name="exam", total=False):
    """A base and a head with one task for each table of flipped()."""
    runs = [record({}, quantities={}) for _ in range(2)]
    for index, table in enumerate(tables):
        for run, task in zip(runs, flipped(*table), strict=True):
            run["results"][f"t{index}"] = task["results"]
            run["quantities"][f"t{index}.acc"] = task["quantities"]["acc"] | {"suite": name}
    for run in runs if total else ():
        outcomes = [x for task in run["quantities"].values() for x in task["items"].values()]
        run["results"][name] = {"acc": np.mean(outcomes)}
        run["quantities"][f"{name}.acc"] = {"suite": name, "suite_role": "total"}
    return runs


QUIET = [(76, 3, 1, 20), (76, 1, 3, 20)] * 10


def test_tasks_that_are_out_of_tolerance_by_chance_pass():
    for judge in (gated, audited):
        verdict = judge(*suite(*QUIET))
        assert (verdict["strength"], verdict["counts"]["failing"]) == ("established", 0)
        assert verdict["reason"].startswith("acc (exam) did not move")
        assert verdict["suites"][0]["flip_rate"] == 0.04


def test_the_worst_task_has_the_chance_that_any_task_moves_as_far():
    verdict = gated(*suite((60, 13, 1, 26), (60, 6, 7, 27), (260, 20, 22, 98)))
    # A task with four times the items must lose twice as many.
    chance = sum(
        stats.binom.sf(np.ceil((flips + net) / 2) - 1, flips, 0.5)
        for flips, net in ((14, 12), (13, 12), (42, 24))
    )
    assert verdict.row("t0.acc")["p"] == pytest.approx(2 * chance, rel=1e-5)
    assert [row["outcome"] for row in verdict["quantities"]] == ["regression", "pass", "pass"]


@pytest.mark.parametrize("total", [False, True])
def test_small_losses_in_all_tasks_are_pooled(total):
    verdict = gated(*suite(*[(76, 3, 1, 20)] * 20, total=total))
    (pooled,) = verdict["suites"]
    assert (verdict["decision"], pooled["outcome"]) == ("regression", "regression")
    one_sided = stats.binomtest(60, 80, alternative="greater").pvalue
    assert pooled["p"] == pytest.approx(one_sided / 0.3, rel=1e-5)
    differences = np.repeat([0, -1, 1], [1920, 60, 20])
    interval = np.array(padded_interval(differences, 1, 0.9)) / 0.79
    assert pooled["interval"] == pytest.approx(interval, rel=1e-5)
    assert verdict["counts"]["failing"] == (1 if total else 20)


def test_a_total_is_held_to_its_own_rule_and_pools_tasks_that_are_left_out():
    runs = suite(*[(76, 3, 1, 20)] * 20, total=True)
    assert gated(*runs, policy=rule("exam.acc", tolerance="5%"))["decision"] == "pass"
    assert gated(*runs, "--only", "exam.acc")["decision"] == "regression"
    assert gated(*runs, policy=rule("t*", advisory=True))["decision"] == "regression"


def test_a_total_that_falls_without_its_tasks_does_not_pass():
    base, head = suite(*QUIET, total=True)
    head["results"]["exam"]["acc"] -= 0.1
    assert gated(base, head)["decision"] == "capability_gap"


def test_a_loose_rule_for_one_task_does_not_excuse_the_others():
    runs = suite((7000, 10, 10, 2980), *[(76, 3, 1, 20)] * 20)
    verdict = gated(*runs, policy=rule("t0.acc", tolerance="20%"))
    assert (verdict["decision"], verdict.row("t0.acc")["outcome"]) == ("regression", "pass")
    rules = [{"match": "t*", "tolerance": "1%"}, {"match": "exam.acc", "tolerance": "5%"}]
    runs = suite(*[(76, 3, 1, 20)] * 20, total=True)
    assert gated(*runs, policy={"rules": rules})["decision"] == "regression"


def test_a_noisy_task_does_not_hide_a_loss_in_a_quiet_one():
    verdict = gated(*suite((120, 14, 0, 30), (70, 30, 30, 68), (7000, 25, 25, 2950)))
    assert [row["outcome"] for row in verdict["quantities"]] == ["regression", "pass", "pass"]


def test_a_tiny_task_that_collapses_does_not_pass():
    verdict = gated(*suite((0, 5, 0, 0), *QUIET * 2))
    quantity = verdict.row("t0.acc")
    assert (verdict["decision"], verdict["counts"]["failing"]) == ("capability_gap", 1)
    assert (quantity["interval"][0], quantity["items_needed"] >= 10) == (-1, True)


def test_an_exact_total_fails_if_an_item_of_a_task_changes():
    for judge in (gated, audited):
        verdict = judge(*suite(*QUIET, total=True), policy=rule("exam.acc", exact=True))
        assert verdict.finding("exact_items_changed")["quantities"] == ["exam.acc"]


def test_a_total_that_is_the_plain_mean_of_its_tasks_weighs_them_equally():
    runs = suite((70, 12, 2, 16), (3000, 20, 50, 930), total=True)
    for run in runs:
        run["results"]["exam"]["acc"] = np.mean([run["results"][t]["acc"] for t in ("t0", "t1")])
    (pooled,) = gated(*runs)["suites"]
    assert pooled["values"] == pytest.approx([run["results"]["exam"]["acc"] for run in runs])
    tasks = np.repeat([0, -1, 1], [86, 12, 2]), np.repeat([0, -1, 1], [3930, 20, 50])
    error = np.hypot(*map(stats.sem, tasks)) / 2 / pooled["values"][0]
    assert np.ptp(pooled["interval"]) == pytest.approx(2 * stats.norm.isf(0.05) * error, rel=0.2)


def test_an_advisory_task_does_not_count():
    runs = suite((40, 40, 0, 20), *QUIET)
    assert gated(*runs)["decision"] == "regression"
    assert gated(*runs, policy=rule("t0.acc", advisory=True))["decision"] == "pass"


def test_a_gain_in_one_task_does_not_hide_a_loss_in_another():
    verdict = gated(*suite((50, 25, 0, 25), (50, 0, 25, 25), *QUIET))
    assert (verdict["decision"], verdict.row("t1.acc")["improved"]) == ("regression", True)
    assert verdict["reason"].startswith("t0.acc fell by 33.3%")


def test_each_metric_takes_a_share_of_the_error_rate():
    base, head = flipped(150, 20, 5, 25)
    alone = gated(base, head).row("acc")["p"]
    for run in (base, head):
        run["results"]["acc_norm"] = run["results"]["acc"]
        run["quantities"]["acc_norm"] = run["quantities"]["acc"]
    assert gated(base, head).row("acc")["p"] == pytest.approx(2 * alone, rel=1e-5)


def test_two_later_runs_that_differ_only_from_each_other_are_compared():
    middle, low = flipped(985, 15, 0, 250)
    _, high = flipped(1000, 0, 15, 235)
    assert [audited(middle, run)["counts"]["failing"] for run in (low, high)] == [0, 0]
    assert audited(middle, low, high)["decision"] == "diverged"


@pytest.mark.parametrize("command", ["gate", "audit"])
def test_a_report_leads_with_the_suite_and_folds_the_quiet_tasks(command):
    paths = files(*suite((60, 20, 1, 19), *QUIET))
    shown, folded = reproaudit(command, *paths, "--format", "md").stdout.split("<details>", 1)
    assert shown.index("| suite ") < shown.index("| quantity ")
    assert table_rows(shown, "suite")[1][:3] == ["acc (exam)", "21", "2,100"]
    assert [row[0] for row in table_rows(shown)[1:]] == ["t0.acc"]
    assert "t20.acc" in folded
    assert "t20.acc" not in reproaudit(command, *paths, "--format", "text").stdout


def test_a_bundle_of_a_suite_verifies():
    reproaudit("audit", *files(*suite(*QUIET, total=True)), "--bundle", "out")
    assert reproaudit("verify", "out").returncode == 0


def exact_rules(policy):
    return [r["name"] for r in json.loads(Path(policy).read_text()).get("rules", []) if r["exact"]]


def test_freeze_learns_the_flip_rate_and_makes_no_tied_task_exact():
    pilots = suite((80, 0, 0, 20), (78, 2, 2, 18), *QUIET)
    for pilot in pilots:
        pilot["results"]["ppl"] = 9.25
    policy, _ = frozen(*pilots, flags=["--widen"])
    noise = json.loads(Path(policy).read_text())["noise"]
    assert (noise["t0.acc"]["flip_rate"], noise["t1.acc"]["flip_rate"]) == ("0%", "4%")
    assert exact_rules(policy) == ["ppl"]


def test_freeze_makes_scores_exact_only_if_no_item_changed():
    base, head = flipped(80, 1, 1, 18)
    assert exact_rules(frozen(base, head)[0]) == []
    assert exact_rules(frozen(base | {"id": "a"}, base | {"id": "b"})[0]) == ["acc"]


def test_flipping_much_more_than_the_pilots_is_a_finding():
    policy, _ = frozen(*flipped(7900, 50, 50, 2000))
    assert "more_flips_than_pilots" not in gated(*flipped(7900, 60, 60, 1980), policy=policy).codes
    verdict = gated(*flipped(7600, 300, 300, 1800), policy=policy)
    message = verdict.finding("more_flips_than_pilots")["message"]
    assert (verdict["decision"], "6% of the items flipped, but only 1%" in message) == (
        "pass",
        True,
    )


def test_the_flips_in_the_pilots_sharpen_the_test_of_totals():
    policy, _ = frozen(*flipped(1040, 15, 15, 249))
    base, head = (
        record({"acc": k / 1319}, quantities={"acc": {"passed": k, "total": 1319}})
        for k in (1055, 1025)
    )
    assert gated(base, head)["decision"] == "capability_gap"
    assert gated(base, head, policy=policy)["decision"] == "regression"


def test_a_rule_for_one_item_is_told_what_to_name_instead():
    table = write(
        "r.csv", "task,id,correct\n" + "".join(f"{t},{i},1\n" for t in "ab" for i in range(30))
    )
    for selector, score in (("correct[id=7,task=b]", "b.correct"), ("correct[*", "*.correct*")):
        verdict = gate(table, table, "--policy", write("p.json", rule(selector, exact=True)))
        assert verdict["decision"] == "incomplete"
        assert f"Write the rule for {score} instead" in verdict["reason"]
        fixed = gate(table, table, "--policy", write("p.json", rule(score, exact=True)))
        assert fixed["decision"] == "pass"


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"answers": {"q0": 0}}, "answers: q0: expected a number of answers"),
        ({"answers": [4]}, "answers: expected an object"),
        ({"clusters": {"q0": 1}}, "clusters: q0: expected the name of a cluster"),
        ({"clusters": {"q9": "p"}}, "clusters: q9 is not among the items"),
    ],
)
def test_faulty_details_of_items_are_refused(details, words):
    run = scored([1, 0])
    run["quantities"]["acc"] |= details
    assert words in refusal("import", *files(run))


@pytest.mark.parametrize("pattern", ["gpt4o-run*", "gpt35-cot-run*", "cruxeval-half-*"])
def test_no_real_rerun_is_blocked_or_refused(pattern):
    paths = sorted(shared("scores").glob(pattern))
    assert len(paths) >= 2
    allowed = ("pass", "reproduced", "capability_gap")
    for pair in itertools.permutations(paths, 2):
        assert gate(*pair)["decision"] in allowed
    for runs in (*itertools.combinations(paths, 2), paths):
        assert audit(*runs)["decision"] in allowed
