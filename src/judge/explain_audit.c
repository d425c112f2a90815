/* The two or three sentences at the top of an audit: why, and what to do next. */
#include "judge/modes/steps.h"

#include "base/number.h"
#include "judge/explain.h"
#include "judge/phrase.h"

/* "All 18 deterministic quantities are identical", or NULL if there are none. */
static const char *deterministic_part(const RaVerdict *verdict)
{
    guint count = 0;
    guint identical = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (row->class == RA_CLASS_DETERMINISTIC && ra_affects_decision(row)) {
            count++;
            identical += row->abs_diff == 0;
        }
    }
    if (count == 0)
        return NULL;
    const char *subject = ra_explain_all(verdict, count, "deterministic");
    if (identical == count)
        return ra_verdict_printf(verdict, "%s identical", subject);
    return ra_verdict_printf(verdict, "%s within tolerance (%s not identical)", subject,
                             count == 1 ? "though"
                                        : ra_phrase_count(verdict, count - identical, "is", "are"));
}

static guint count_noisy(const RaVerdict *verdict)
{
    guint count = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        count += row->class == RA_CLASS_NOISY && ra_affects_decision(row);
    }
    return count;
}

static const char *join(const RaVerdict *verdict, const char *first, const char *conjunction,
                        const char *second)
{
    return first && second ? ra_verdict_printf(verdict, "%s, %s %s", first, conjunction, second)
           : first         ? first
                           : second;
}

static void explain_reproduced(RaVerdict *verdict)
{
    guint noisy = count_noisy(verdict);
    const char *noisy_part =
        noisy == 0 ? NULL
                   : ra_verdict_printf(verdict, "%s within tolerance%s",
                                       ra_explain_all(verdict, noisy, "noisy"),
                                       verdict->established ? ", 95% intervals included" : "");
    const char *both = join(verdict, deterministic_part(verdict), "and", noisy_part);
    verdict->reason =
        ra_explain_sentence(verdict, both ? both : "the policy makes every quantity advisory");
    if (ra_verdict_finding(verdict, "inconsistent_record"))
        verdict->next_step =
            "A record contradicts itself, so read the findings before you rely on it.";
    else if (ra_verdict_finding(verdict, "same_run"))
        verdict->next_step = "One run seems to have been given twice, so compare it with a real "
                             "rerun before you rely on this.";
    else if (ra_verdict_finding(verdict, "partial_run"))
        verdict->next_step =
            "A run is partial, so this holds only for the quantities in the table.";
    else if (ra_verdict_finding(verdict, "items_flipped"))
        verdict->next_step = "Individual items changed all the same, so read the findings before "
                             "you call the runs identical.";
    else if (ra_verdict_finding(verdict, "passed_by_luck"))
        verdict->next_step = "Some rows passed by luck, so expect another rerun to fail unless it "
                             "has more rounds or a wider tolerance.";
    else if (!verdict->established)
        verdict->next_step =
            "That was observed in these runs; to establish it for the noisy quantities, give each "
            "run several rounds or freeze a policy from pilot runs.";
    else
        verdict->next_step = "The result can be reported as reproduced.";
}

static const char *count_of(const RaVerdict *verdict, guint part, guint whole)
{
    if (part == whole)
        return ra_explain_all(verdict, whole, "noisy");
    return ra_verdict_printf(verdict, "%s of the %s noisy quantities %s",
                             ra_number_count(part).text, ra_number_count(whole).text,
                             ra_phrase_agree(part, "is", "are"));
}

/* The context fields that are known to differ, or NULL. */
static const char *known_differences(const RaVerdict *verdict)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint i = 0; i < verdict->differences->len; i++) {
        const RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        if (ra_difference_is_known(difference, verdict->run_count))
            g_ptr_array_add(keys, (char *)difference->key);
    }
    return keys->len > 0 ? ra_phrase_list(verdict, keys) : NULL;
}

static void explain_gap(RaVerdict *verdict, const GPtrArray *rows)
{
    guint outside = 0;
    for (guint i = 0; i < rows->len; i++)
        outside += !((const RaAlignedQuantity *)rows->pdata[i])->inside;
    guint noisy = count_noisy(verdict);
    const char *gap =
        outside > 0
            ? ra_verdict_printf(verdict, "%s out of tolerance", count_of(verdict, outside, noisy))
            : ra_verdict_printf(
                  verdict,
                  "%s within tolerance without a 95%% interval that is, as the policy requires",
                  count_of(verdict, rows->len, noisy));
    verdict->reason = ra_verdict_printf(
        verdict, "%s%s",
        ra_explain_sentence(verdict, join(verdict, deterministic_part(verdict), "but", gap)),
        outside > 0
            ? " Noise could explain that, so these runs show neither a change nor its absence."
            : "");

    double most = 0;
    const char *rounds = ra_explain_rounds(verdict, rows, &most);
    const char *differences = known_differences(verdict);
    if (differences && ra_verdict_finding(verdict, "common_shift"))
        verdict->next_step = ra_verdict_printf(verdict,
                                               "But the rows moved together, and the runs differ "
                                               "in %s, so first rerun with those the same.",
                                               differences);
    else if (outside == 0)
        verdict->next_step =
            "To settle it, give each run more rounds, or freeze a policy from pilot runs.";
    else if (!rounds)
        verdict->next_step = "No number of rounds can meet a tolerance of zero, so freeze a wider "
                             "or an absolute one.";
    else if (most <= verdict->runs[0]->round_count && !verdict->paired)
        verdict->next_step =
            "The runs have rounds enough, so what differs is drift between them: interleave their "
            "rounds, or freeze a tolerance from pilot runs that allows for it.";
    else
        verdict->next_step = ra_verdict_printf(
            verdict,
            "To settle it, freeze a tolerance that this rig can "
            "hold, or %s: %s.",
            verdict->paired ? "give the runs more rounds" : "interleave the runs and repeat them",
            rounds);
}

static void explain_change(RaVerdict *verdict, const GPtrArray *rows)
{
    const RaAlignedQuantity *widest = ra_widest_row(rows);
    bool is_shift = verdict->decision == RA_SHIFTED;
    const char *count = ra_phrase_count(
        verdict, rows->len, is_shift ? "noisy quantity is" : "deterministic quantity is",
        is_shift ? "noisy quantities are" : "deterministic quantities are");
    verdict->reason = ra_verdict_printf(
        verdict, "%s out of tolerance%s: %s differs by %s%s.", count,
        is_shift ? " by more than noise explains" : ", which noise does not excuse", widest->name,
        ra_phrase_difference(verdict, widest), rows->len > 1 ? ", the most" : "");
    if (is_shift && widest->allowed.source == RA_NOISE_ASSUMED)
        verdict->reason = ra_verdict_printf(
            verdict, "%s That noise was assumed (%s), not measured on this rig.", verdict->reason,
            ra_number_percent(widest->allowed.spread.sigma).text);
    const char *differences = known_differences(verdict);
    if (differences)
        verdict->next_step = ra_verdict_printf(
            verdict, "Find what changed between the runs, starting with %s.", differences);
    else if (is_shift)
        verdict->next_step = "The records show no difference in context, so check the machine's "
                             "load, clocks and software, then rerun interleaved.";
    else
        verdict->next_step = "The records show no difference in context, so check that the model, "
                             "data, build and flags were the same.";
}

void ra_explain_audit(RaVerdict *verdict)
{
    if (ra_explain_by_finding(verdict))
        return;
    g_autoptr(GPtrArray) rows = ra_explain_deciding_rows(verdict);
    if (verdict->decision == RA_PASS)
        explain_reproduced(verdict);
    else if (verdict->decision == RA_CAPABILITY_GAP)
        explain_gap(verdict, rows);
    else
        explain_change(verdict, rows);
}
