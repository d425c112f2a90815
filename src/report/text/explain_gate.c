/* The reason and the next step for a gate. */
#include "report/text/explanation.h"

#include "base/number.h"
#include "judge/modes/gate_tests.h"
#include "report/text/phrase.h"

#include <math.h>

static bool was_judged(const RaAlignedQuantity *quantity)
{
    return quantity->test.name && ra_affects_decision(quantity);
}

static bool has_improved(const RaAlignedQuantity *quantity)
{
    return quantity->test.has_improved;
}

static bool is_failing_advisory(const RaAlignedQuantity *quantity)
{
    return !ra_affects_decision(quantity) && quantity->outcome != RA_PASS;
}

static bool could_hide_a_change(const RaAlignedQuantity *quantity)
{
    return ra_was_tested_for_drift(quantity) && !quantity->test.is_established &&
           ra_affects_decision(quantity);
}

static bool is_regression(const RaAlignedQuantity *quantity)
{
    return (quantity->outcome == RA_DIVERGED || quantity->outcome == RA_SHIFTED) &&
           ra_affects_decision(quantity);
}

static void append_list_sentence(GString *out, const char *opening, const GPtrArray *quantities)
{
    if (quantities->len == 0)
        return;
    ra_append_names(g_string_append(out, opening), quantities);
    g_string_append_c(out, '.');
}

static void explain_pass(const RaVerdict *verdict, RaExplanation *out)
{
    g_autoptr(GPtrArray) judged = ra_verdict_select(verdict, was_judged);
    g_autoptr(GPtrArray) improved = ra_verdict_select(verdict, has_improved);
    g_autoptr(GPtrArray) advisory = ra_verdict_select(verdict, is_failing_advisory);
    g_autoptr(GPtrArray) unbounded = ra_verdict_select(verdict, could_hide_a_change);
    if (judged->len == 0)
        g_string_assign(out->reason, "The policy makes every compared quantity advisory.");
    else if (judged->len == 1)
        g_string_assign(out->reason, "The one quantity is not worse by more than its tolerance.");
    else if (judged->len == 2)
        g_string_assign(out->reason, "Neither quantity is worse by more than its tolerance.");
    else
        g_string_printf(out->reason,
                        "None of the %s quantities is worse by more than its tolerance.",
                        ra_number_count(judged->len).text);
    append_list_sentence(out->reason, " The change improves ", improved);
    append_list_sentence(out->reason, " Advisory quantities that did not pass: ", advisory);
    if (advisory->len > 0)
        g_string_assign(out->next_step,
                        "Advisory quantities do not block, but review them before you merge.");
    else if (unbounded->len > 0)
        g_string_assign(out->next_step,
                        "The runs were not interleaved, so drift could hide a change in the noisy "
                        "quantities. Interleave the runs to get a confidence bound.");
    else
        g_string_assign(out->next_step, "Nothing here blocks the change.");
}

static void explain_regression(const RaVerdict *verdict, RaExplanation *out)
{
    g_autoptr(GPtrArray) regressed = ra_verdict_select(verdict, is_regression);
    const RaAlignedQuantity *worst = ra_largest_change(regressed);
    bool is_exact = worst->criteria.relative == 0 && worst->criteria.absolute == 0;
    g_string_printf(out->reason, "%s %s by %s, with a tolerance of %s", worst->name,
                    worst->info.better == RA_BETTER_UNKNOWN ? "changed" : "is worse",
                    ra_phrase_change_size(worst).text,
                    is_exact ? "0%" : ra_phrase_tolerance(&worst->criteria).text);
    if (regressed->len > 1)
        g_string_append_printf(
            out->reason, ", and %s regressed too",
            ra_phrase_count(regressed->len - 1, "other quantity", "other quantities").text);
    RaNoise noise = worst->test.noise_allowed;
    if (isnan(worst->test.p))
        g_string_append(out->reason, ". It is deterministic, so this is not noise.");
    else if (noise.source == RA_NOISE_ASSUMED)
        g_string_append_printf(out->reason,
                               ". The drift assumed between runs (%s) does not explain that.",
                               ra_number_percent(noise.spread.sigma).text);
    else
        g_string_append_printf(
            out->reason,
            ". Chance does not explain that (p = %.2g, corrected for the number of quantities).",
            worst->test.p);
    g_string_assign(out->next_step, "Fix the regression or, if it is intended, change the policy.");
}

static RaPhrase advise_on_gap(const RaVerdict *verdict, double rounds, double items)
{
    RaLook look = verdict->look;
    if (isnan(rounds) && ra_verdict_finding(verdict, RA_FINDING_NOT_IN_ROUNDS))
        return ra_phrase("Measure every noisy quantity in every round.");
    if (look.next > 0 && (isnan(items) || !isnan(rounds)))
        return ra_phrase("Keep going: the next look is at %u of the %u planned rounds.", look.next,
                         look.planned);
    if (!isfinite(rounds) && isfinite(items))
        return ra_phrase("There are too few items: about %s would settle it.",
                         ra_number_count(items).text);
    if (!isfinite(rounds))
        return ra_phrase("Measure more, or widen the tolerance.");
    if (!verdict->is_interleaved)
        return ra_phrase("Interleave base and head for at least %s.",
                         ra_phrase_count(rounds, "round", "rounds").text);
    /* Adding rounds to these runs would be an unplanned look, which raises the error rates. */
    return ra_phrase("Make new runs of about %s, use a quieter machine, or widen the tolerance.",
                     ra_phrase_count(rounds, "round", "rounds").text);
}

static void explain_gap(const RaVerdict *verdict, const GPtrArray *undecided, RaExplanation *out)
{
    /* The largest of each. fmax() ignores NaN. */
    double detectable = NAN;
    double rounds = NAN;
    double items = NAN;
    for (guint i = 0; i < undecided->len; i++) {
        const RaAlignedQuantity *quantity = undecided->pdata[i];
        detectable = fmax(detectable, quantity->test.sample_size.detectable);
        rounds = fmax(rounds, quantity->test.sample_size.rounds_needed);
        items = fmax(items, quantity->test.sample_size.items_needed);
    }
    append_list_sentence(
        out->reason, "No regression is shown, but these data cannot rule one out for ", undecided);
    if (isfinite(detectable))
        g_string_append_printf(
            out->reason, " The smallest change that the data would have caught is about %s%s.",
            ra_number_percent(ra_number_round(detectable, 2)).text,
            undecided->len == 1 ? "" : " in the noisiest of these");
    g_string_assign(out->next_step, advise_on_gap(verdict, rounds, items).text);
}

void ra_explain_gate(const RaVerdict *verdict, const GPtrArray *deciding, RaExplanation *out)
{
    if (verdict->decision == RA_PASS)
        explain_pass(verdict, out);
    else if (verdict->decision == RA_CAPABILITY_GAP)
        explain_gap(verdict, deciding, out);
    else
        explain_regression(verdict, out);
}
