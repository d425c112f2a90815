#include "judge/modes/gate.h"

#include "base/number.h"
#include "judge/methods/flips.h"
#include "judge/methods/looks.h"
#include "judge/methods/noise.h"
#include "judge/modes/steps.h"
#include "judge/phrase.h"

#include <math.h>

typedef enum { NOT_COMPARED, BY_VALUES, BY_ROUNDS, BY_DRIFT, BY_ITEMS } Route;

static bool has_paired_rounds(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    guint count = 0;
    for (RaRoundPair pair = {0}; verdict->paired && count < 2 &&
                                 ra_quantity_next_pair(row->usable[0], row->usable[1], &pair);)
        count += pair.first->round < verdict->look.rounds;
    return count >= 2;
}

static Route route_of(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    if (row->usable_count < 2)
        return NOT_COMPARED;
    if (row->class == RA_CLASS_NOISY && has_paired_rounds(verdict, row))
        return BY_ROUNDS;
    if (ra_score_test(row))
        return BY_ITEMS;
    return row->class == RA_CLASS_NOISY ? BY_DRIFT : BY_VALUES;
}

/* Whether chance alone could make the row a regression, so that it must share the error rate. */
static bool is_tested(const RaAlignedQuantity *row, Route route)
{
    if (!ra_affects_decision(row))
        return false;
    if (route == BY_ITEMS && row->class == RA_CLASS_DETERMINISTIC)
        return row->abs_diff > 0 || ra_has_flips(row);
    return route >= BY_ROUNDS;
}

/* The head is judged by its worst launch, so that no mean can hide a bad one. */
static void gate_by_values(RaAlignedQuantity *row)
{
    const RaQuantity *head = row->usable[1];
    double base = row->usable[0]->value;
    double worst = head->value;
    for (guint i = 0; ra_quantity_launches_differ(head) && i < ra_quantity_launch_count(head);
         i++) {
        double value = ra_quantity_launch(head, i)->value;
        if (ra_aligned_worsening(row, value - base) > ra_aligned_worsening(row, worst - base))
            worst = value;
    }
    bool is_close = ra_rule_allows(row, (RaInterval){fmin(base, worst), fmax(base, worst)});
    bool is_worse = ra_aligned_worsening(row, worst - base) > 0;
    row->change.test = RA_TEST_VALUES;
    row->change.estimate = ra_aligned_share(row, worst - base);
    row->change.improved = !is_close && !is_worse;
    row->inside = is_close || !is_worse;
    row->outcome = row->inside ? RA_PASS : RA_DIVERGED;
}

static void gate_rows(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_arms_first(verdict);
    g_autoptr(GPtrArray) interleaved = g_ptr_array_new();
    g_autoptr(GPtrArray) advisory = g_ptr_array_new(); /* tested apart, at no cost to the others */
    guint tested_count = 0;
    for (guint i = 0; i < verdict->rows->len; i++)
        tested_count +=
            is_tested(verdict->rows->pdata[i], route_of(verdict, verdict->rows->pdata[i]));
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        Route route = route_of(verdict, row);
        row->change.is_new = !row->in_run[0];
        if (route != NOT_COMPARED)
            row->change.estimate =
                ra_aligned_share(row, row->usable[1]->value - row->usable[0]->value);
        if (route == BY_VALUES)
            gate_by_values(row);
        else if (route == BY_DRIFT)
            ra_gate_drift(verdict, row, tested_count);
        else if (route == BY_ITEMS)
            ra_gate_score(verdict, row, tested_count);
        else if (route == BY_ROUNDS && row->criteria.ignore != RA_YES)
            g_ptr_array_add(ra_affects_decision(row) ? interleaved : advisory, row);
    }
    ra_gate_interleaved(verdict, interleaved, tested_count);
    ra_gate_interleaved(verdict, advisory, advisory->len);

    ra_find_ways_out(verdict);
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        row->pass = row->outcome == RA_PASS;
        if (row->change.test == RA_TEST_DRIFT && !isnan(row->way_out.rounds_needed))
            row->way_out.rounds_needed =
                fmax(row->way_out.rounds_needed, ra_fewest_rounds(tested_count) + 2);
    }
}

/* A score that was sampled is noisy, but not on account of the hardware. */
static bool depends_on_hardware(const RaAlignedQuantity *row)
{
    RaKind kind = row->info.kind;
    return ra_is_compared_noisy(row) && ra_affects_decision(row) && kind != RA_KIND_SCORE;
}

static void refuse_other_hardware(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, depends_on_hardware);
    if (rows->len > 0 && ra_check_hardware(verdict, rows))
        ra_fail_rows(rows, RA_INCOMPARABLE);
}

static bool is_new(const RaAlignedQuantity *row)
{
    return row->change.is_new;
}

static bool was_judged_by_drift(const RaAlignedQuantity *row)
{
    return row->change.test == RA_TEST_DRIFT;
}

static void report_rows_without_rounds(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, was_judged_by_drift);
    if (verdict->paired && rows->len > 0)
        ra_verdict_add_finding(
            verdict, "not_in_rounds", RA_PASS, rows,
            "Fewer than two of the rounds have %s on both sides, so there the rounds "
            "give no bound.",
            ra_phrase_rows(verdict, rows));
}

static void report_new_rows(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, is_new);
    if (rows->len > 0)
        ra_verdict_add_finding(verdict, "new_quantity", RA_PASS, rows,
                               "Only the head has %s, so there is nothing to compare with.",
                               ra_phrase_rows(verdict, rows));
}

/* Whoever stops early says so in the records, so that judging them again gives the same answer. */
static guint planned_rounds(const RaJudgeInput *question)
{
    const RaField *field = ra_run_field(question->runs[1], "planned_rounds");
    double planned = 0;
    if (question->planned_rounds > 0 || !field || !ra_number_parse(field->value, &planned) ||
        !(planned >= 1))
        return question->planned_rounds;
    return (guint)fmin(planned, G_MAXINT);
}

static bool has_plain_terms(const RaAlignedQuantity *row, const RaAlignedQuantity *arm)
{
    const RaCriteria *terms = &row->criteria;
    return !terms->advisory && !terms->better && isinf(terms->min) && isinf(terms->max) &&
           ra_affects_decision(arm) && arm->criteria.ignore != RA_YES &&
           terms->relative == arm->criteria.relative && terms->absolute == arm->criteria.absolute;
}

/* A ratio falls when its other arm gets better, so it is the arms that say what got worse. */
static void leave_to_arms(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (row->arms.derivation && row->usable_count == 2 &&
            has_plain_terms(row, row->arms.candidate) && has_plain_terms(row, row->arms.reference))
            row->criteria.advisory = RA_YES;
    }
}

static void choose_look(RaVerdict *verdict, guint planned)
{
    guint rounds = MIN(verdict->runs[0]->round_count, verdict->runs[1]->round_count);
    verdict->paired &= rounds > 0;
    g_autoptr(GPtrArray) noisy = ra_verdict_select(verdict, ra_is_compared_noisy);
    /* With nothing noisy, every look would see the same. */
    verdict->look = ra_look_at(rounds, verdict->paired && noisy->len > 0 ? planned : 0);
    if (verdict->look.next == 0 && verdict->look.rounds < rounds)
        ra_verdict_add_finding(verdict, "extra_rounds", RA_PASS, NULL,
                               "Only the %u rounds that were planned count, of the %u recorded.",
                               planned, rounds);
}

static void check_pairing(RaVerdict *verdict, const RaJudgeInput *question)
{
    guint base = verdict->runs[0]->round_count;
    guint head = verdict->runs[1]->round_count;
    if (!verdict->paired && (question->interleaved || question->planned_rounds > 0))
        ra_verdict_add_finding(
            verdict, "not_interleaved", RA_PASS, NULL,
            "The runs are not judged as interleaved: that takes rounds in both, and "
            "either one \"pairing\" or --interleaved.");
    /* In a record a round keeps its place. Among loose files, a lost one shifts all that follow. */
    else if (question->interleaved && base != head)
        ra_verdict_add_finding(
            verdict, "uneven_rounds", RA_INCOMPARABLE, NULL,
            "The base has %u rounds and the head %u, so it is not known which belong together.",
            base, head);
}

RaVerdict *ra_gate(const RaJudgeInput *question)
{
    g_assert(question->mode == RA_GATE && question->run_count == 2);
    RaVerdict *verdict = ra_judge_prepare(question);
    verdict->paired |= question->interleaved;
    choose_look(verdict, planned_rounds(question));
    check_pairing(verdict, question);
    leave_to_arms(verdict);
    gate_rows(verdict);
    refuse_other_hardware(verdict);
    ra_check_evidence(verdict);
    ra_check_consistency(verdict);
    report_new_rows(verdict);
    report_rows_without_rounds(verdict);
    ra_find_patterns(verdict);
    ra_decide(verdict);
    ra_explain_gate(verdict);
    ra_name_likely_cause(verdict);
    return verdict;
}
