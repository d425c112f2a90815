/* A delta or ratio row makes a claim, such as that one arm is faster. A row can fail its tolerance
 * while the claim holds, and pass it while the claim turns round. */
#include "judge/modes/steps.h"

#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>

typedef enum { LOWER, EQUAL, HIGHER, SIDE_COUNT } Side;

static Side side_of(const RaAlignedQuantity *row, double value)
{
    double neutral = row->arms.derivation == RA_RATIO ? 1 : 0;
    if (value == neutral)
        return EQUAL;
    return (value < neutral) != row->arms.is_reversed ? LOWER : HIGHER;
}

/* "is faster than", for a candidate on that side of the reference. */
static const char *relation(const RaAlignedQuantity *row, Side side)
{
    static const struct {
        RaKind kind;
        const char *lower;
        const char *higher;
    } relations[] = {
        {RA_KIND_THROUGHPUT, "is slower than", "is faster than"},
        {RA_KIND_LATENCY, "is faster than", "is slower than"},
        {RA_KIND_LOAD_TIME, "loads faster than", "loads slower than"},
        {RA_KIND_MEMORY, "takes less memory than", "takes more memory than"},
        {RA_KIND_SIZE, "is smaller than", "is larger than"},
        {RA_KIND_SCORE, "scores lower than", "scores higher than"},
    };
    if (side == EQUAL)
        return "equals";
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        if (relations[i].kind == row->info.kind)
            return side == LOWER ? relations[i].lower : relations[i].higher;
    return side == LOWER ? "is lower than" : "is higher than";
}

/* Returns whether the sign flipped. */
static bool conclude(const RaVerdict *verdict, RaAlignedQuantity *row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint runs_on[SIDE_COUNT] = {0};
    for (Side side = LOWER; side < SIDE_COUNT; side++) {
        g_autoptr(GPtrArray) labels = g_ptr_array_new();
        for (guint run = 0; run < verdict->run_count; run++) {
            const RaQuantity *quantity = row->in_run[run];
            if (quantity && isfinite(quantity->value) && side_of(row, quantity->value) == side)
                g_ptr_array_add(labels, (char *)ra_verdict_run_label(verdict, run));
        }
        runs_on[side] = labels->len;
        if (labels->len == 0)
            continue;
        row->arms.held = labels->len == verdict->run_count;
        const char *all = verdict->run_count == 2 ? "both runs" : "all runs";
        g_string_append_printf(text, "%s %s %s in %s",
                               text->len == 0 ? row->arms.candidate_label : ", but",
                               relation(row, side), row->arms.reference_label,
                               row->arms.held ? all : ra_phrase_list(verdict, labels));
    }
    row->arms.conclusion = ra_verdict_printf(verdict, "%s", text->str);
    return runs_on[LOWER] > 0 && runs_on[HIGHER] > 0;
}

/* What the arms give in the first run where that is not the recorded figure, or NaN. */
static double disagreement(const RaVerdict *verdict, const RaAlignedQuantity *row, guint *run)
{
    for (*run = 0; *run < verdict->run_count; ++*run) {
        const RaQuantity *candidate = row->arms.candidate->in_run[*run];
        const RaQuantity *reference = row->arms.reference->in_run[*run];
        if (!row->in_run[*run] || !row->in_run[*run]->recorded || !candidate || !reference)
            continue;
        double recorded = row->in_run[*run]->value;
        double a = (row->arms.is_reversed ? reference : candidate)->value;
        double b = (row->arms.is_reversed ? candidate : reference)->value;
        bool is_delta = row->arms.derivation == RA_DELTA;
        double computed = is_delta ? a - b : a / b;
        double rounding =
            ra_number_resolution(a) + ra_number_resolution(b) * (is_delta ? 1 : fabs(computed));
        double slack = (is_delta ? rounding : rounding / fabs(b)) + ra_number_resolution(recorded) +
                       1e-5 * fabs(recorded);
        if (fabs(computed - recorded) > slack)
            return computed;
    }
    return NAN;
}

static void note_disagreements(RaVerdict *verdict, const GPtrArray *derived)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    const char *example = NULL;
    for (guint i = 0; i < derived->len; i++) {
        RaAlignedQuantity *row = derived->pdata[i];
        guint run = 0;
        double computed = disagreement(verdict, row, &run);
        if (isnan(computed))
            continue;
        g_ptr_array_add(rows, row);
        if (!example)
            example = ra_verdict_printf(verdict, "%s is %.4g in %s, where its arms give %.4g",
                                        row->name, row->in_run[run]->value,
                                        ra_verdict_run_label(verdict, run), computed);
    }
    if (example)
        ra_verdict_add_finding(verdict, "derived_differs_from_arms", RA_PASS, rows,
                               "%s%s. A figure taken round by round can differ like that, so it is "
                               "compared as recorded.",
                               example,
                               rows->len > 1
                                   ? ra_verdict_printf(verdict, ", and likewise for %s",
                                                       ra_phrase_count(verdict, rows->len - 1,
                                                                       "other row", "other rows"))
                                   : "");
}

static bool is_derived(const RaAlignedQuantity *row)
{
    return row->arms.derivation && row->usable_count > 0;
}

void ra_draw_conclusions(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) derived = ra_verdict_select(verdict, is_derived);
    g_autoptr(GPtrArray) flipped = g_ptr_array_new();
    for (guint i = 0; i < derived->len; i++)
        if (conclude(verdict, derived->pdata[i]))
            g_ptr_array_add(flipped, derived->pdata[i]);
    if (flipped->len > 0)
        ra_verdict_add_finding(
            verdict, "sign_flip", RA_PASS, flipped,
            "The direction of %s reverses between runs, so these runs do not show "
            "which arm is ahead there.",
            ra_phrase_rows(verdict, flipped));
    note_disagreements(verdict, derived);
}
