/* The two or three sentences at the top of a gate's report: why, and what to do next. */
#include "judge/modes/steps.h"

#include "base/number.h"
#include "judge/explain.h"
#include "judge/phrase.h"

#include <math.h>

static bool has_improved(const RaAlignedQuantity *row)
{
    return row->change.improved;
}

static bool is_failing_advisory(const RaAlignedQuantity *row)
{
    return !ra_affects_decision(row) && row->outcome != RA_PASS;
}

static bool is_only_observed(const RaAlignedQuantity *row)
{
    return row->change.test == RA_TEST_DRIFT && !row->established && ra_affects_decision(row);
}

static bool is_regression(const RaAlignedQuantity *row)
{
    return (row->outcome == RA_DIVERGED || row->outcome == RA_SHIFTED) && ra_affects_decision(row);
}

static void add_sentence(RaVerdict *verdict, RaRowTest *test, const char *opening)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, test);
    if (rows->len > 0)
        verdict->reason = ra_verdict_printf(verdict, "%s %s %s.", verdict->reason, opening,
                                            ra_phrase_rows(verdict, rows));
}

static void explain_pass(RaVerdict *verdict)
{
    guint count = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        count += row->change.test && ra_affects_decision(row);
    }
    verdict->reason =
        count == 0   ? "No quantity that was compared has a say: the policy makes them advisory."
        : count == 1 ? "The one quantity is not worse by more than its tolerance."
        : count == 2
            ? "Neither quantity is worse by more than its tolerance."
            : ra_verdict_printf(verdict,
                                "None of the %s quantities is worse by more than its tolerance.",
                                ra_number_count(count).text);
    add_sentence(verdict, has_improved, "It improves");
    add_sentence(verdict, is_failing_advisory, "Advisory, and not passed:");
    g_autoptr(GPtrArray) observed = ra_verdict_select(verdict, is_only_observed);
    g_autoptr(GPtrArray) advisory = ra_verdict_select(verdict, is_failing_advisory);
    if (ra_verdict_finding(verdict, "inconsistent_record"))
        verdict->next_step =
            "A record contradicts itself, so read the findings before you rely on it.";
    else if (advisory->len > 0)
        verdict->next_step = "Those do not block, but read them before you merge.";
    else if (observed->len > 0)
        verdict->next_step = "The runs were not interleaved, so drift could hide a change in the "
                             "noisy quantities; interleave them for a bound.";
    else
        verdict->next_step = "Nothing here stands in the way of the change.";
}

static void explain_regression(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, is_regression);
    const RaAlignedQuantity *worst = ra_widest_row(rows);
    verdict->reason = ra_verdict_printf(
        verdict, "%s %s by %s, with a tolerance of %s%s.", worst->name,
        worst->info.better ? "is worse" : "changed", ra_phrase_difference(verdict, worst),
        ra_phrase_margin(verdict, &worst->criteria),
        rows->len == 1 ? ""
                       : ra_verdict_printf(verdict, ", and %s regressed too",
                                           ra_phrase_count(verdict, rows->len - 1, "other quantity",
                                                           "other quantities")));
    const char *why =
        worst->change.test == RA_TEST_VALUES ? "It is deterministic, so noise does not excuse that."
        : worst->allowed.source == RA_NOISE_ASSUMED
            ? ra_verdict_printf(verdict,
                                "That is more than the drift assumed between runs (%s) explains.",
                                ra_number_percent(worst->allowed.spread.sigma).text)
            : ra_verdict_printf(verdict,
                                "Chance does not explain that (p = %.2g, over all quantities).",
                                worst->p);
    verdict->reason = ra_verdict_printf(verdict, "%s %s", verdict->reason, why);
    verdict->next_step = "Mend the change or, if the cost is intended, change the policy.";
}

static const char *what_would_settle(const RaVerdict *verdict, const GPtrArray *rows)
{
    double rounds = NAN;
    double items = NAN;
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        rounds = fmax(rounds, row->way_out.rounds_needed);
        items = fmax(items, row->change.items_needed);
    }
    RaLook look = verdict->look;
    if (isnan(rounds) && ra_verdict_finding(verdict, "not_in_rounds"))
        return "To settle it, measure every noisy quantity in every round.";
    if (look.next > 0 && (isnan(items) || !isnan(rounds)))
        return ra_verdict_printf(verdict,
                                 "Keep going: the next look is at %u of the %u planned rounds.",
                                 look.next, look.planned);
    if (!isfinite(rounds))
        return isfinite(items)
                   ? ra_verdict_printf(verdict,
                                       "There are too few items: about %s would settle it.",
                                       ra_number_count(items).text)
                   : "To settle it, measure more, or widen the tolerance.";
    if (!verdict->paired)
        return ra_verdict_printf(verdict, "To settle it, interleave base and head for at least %s.",
                                 ra_phrase_count(verdict, rounds, "round", "rounds"));
    return ra_verdict_printf(
        verdict,
        "About %s (%s in all) should settle it; so would a quieter machine or a wider tolerance.",
        ra_phrase_count(verdict, fmax(rounds - look.rounds, 1), "more round", "more rounds"),
        ra_number_count(rounds).text);
}

static void explain_gap(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_explain_deciding_rows(verdict);
    double blindest = NAN;
    for (guint i = 0; i < rows->len; i++)
        blindest = fmax(blindest, ((const RaAlignedQuantity *)rows->pdata[i])->change.detectable);
    verdict->reason = ra_verdict_printf(
        verdict, "No regression is shown, but these data cannot rule one out for %s.",
        ra_phrase_rows(verdict, rows));
    if (isfinite(blindest))
        verdict->reason = ra_verdict_printf(
            verdict, "%s The smallest change that they would have caught is about %s%s.",
            verdict->reason, ra_number_percent(ra_number_round(blindest, 2)).text,
            rows->len == 1 ? "" : " in the noisiest of these");
    verdict->next_step = what_would_settle(verdict, rows);
}

void ra_explain_gate(RaVerdict *verdict)
{
    if (ra_explain_by_finding(verdict))
        return;
    if (verdict->decision == RA_PASS)
        explain_pass(verdict);
    else if (verdict->decision == RA_CAPABILITY_GAP)
        explain_gap(verdict);
    else
        explain_regression(verdict);
}
