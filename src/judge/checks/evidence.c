/* Missing evidence never passes: rows that are absent, not finite, mismatched or out of bounds. */
#include "judge/modes/steps.h"

#include "judge/phrase.h"

#include <math.h>

typedef struct {
    const char *code;
    RaDecision outcome;
    bool (*applies)(const RaAlignedQuantity *row, const RaQuantity *quantity);
    const char *claim; /* the sentence is: run, claim, rows */
} Check;

static bool is_missing(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return !quantity && !row->change.is_new;
}

static bool is_not_finite(G_GNUC_UNUSED const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return quantity && !ra_quantity_is_finite(quantity);
}

static bool counts_errors(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return quantity && row->info.kind == RA_KIND_ERRORS && quantity->value > 0;
}

static bool has_other_total(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return quantity && row->usable_count > 0 && fabs(quantity->total - row->usable[0]->total) > 0;
}

static bool has_other_items(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return row->flips && row->flips->unmatched > 0 && quantity == row->in_run[row->flips->run] &&
           !has_other_total(row, quantity);
}

static bool has_other_unit(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    return quantity && quantity->info.unit && row->info.unit &&
           !g_str_equal(quantity->info.unit, row->info.unit);
}

static bool breaks_bounds(const RaAlignedQuantity *row, double value)
{
    return isfinite(value) && (value < row->criteria.min || value > row->criteria.max);
}

static bool is_out_of_bounds(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    guint launches =
        quantity && row->class == RA_CLASS_DETERMINISTIC ? ra_quantity_launch_count(quantity) : 0;
    for (guint i = 0; i < launches; i++)
        if (breaks_bounds(row, ra_quantity_launch(quantity, i)->value))
            return true;
    return quantity && breaks_bounds(row, quantity->value);
}

static const Check checks[] = {
    {"missing_quantity", RA_INCOMPLETE, is_missing, "lacks"},
    {"not_finite", RA_INCOMPLETE, is_not_finite, "has no finite value for"},
    {"recorded_failure", RA_INCOMPLETE, counts_errors, "counts failed requests in"},
    {"different_items", RA_INCOMPARABLE, has_other_total, "scored a different number of items for"},
    {"different_items", RA_INCOMPARABLE, has_other_items, "scored a different set of items for"},
    {"different_units", RA_INCOMPARABLE, has_other_unit, "uses a different unit for"},
    {"out_of_bounds", RA_DIVERGED, is_out_of_bounds, "is outside the policy's hard bounds for"},
};

RaDecision ra_fail_rows(const GPtrArray *rows, RaDecision outcome)
{
    RaDecision effect = RA_PASS;
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        row->pass = row->change.improved = false;
        row->outcome = MIN(row->outcome, outcome);
        if (ra_affects_decision(row))
            effect = outcome;
    }
    return effect;
}

static void report(RaVerdict *verdict, guint run, const Check *check, GPtrArray *rows)
{
    if (verdict->mode == RA_GATE && run == 0 && check->applies == is_out_of_bounds)
        return; /* a base that is out of bounds must not block its own repair */
    for (guint i = 0; i < rows->len && check->applies == counts_errors; i++)
        ((RaAlignedQuantity *)rows->pdata[i])->outcome =
            check->outcome; /* a failure, not a change */
    if (rows->len > 0)
        ra_verdict_add_finding(verdict, check->code, ra_fail_rows(rows, check->outcome), rows,
                               "%s %s %s.", ra_verdict_run_label(verdict, run), check->claim,
                               ra_phrase_rows(verdict, rows));
}

static void check_rows(RaVerdict *verdict)
{
    guint runs = verdict->run_count;
    /* For each check and run, the rows that fail it. One walk fills them all. */
    g_autoptr(GPtrArray) failing =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (failing->len < G_N_ELEMENTS(checks) * runs)
        g_ptr_array_add(failing, g_ptr_array_new());
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        for (guint j = 0; j < failing->len; j++)
            if (checks[j / runs].applies(row, row->in_run[j % runs]))
                g_ptr_array_add(failing->pdata[j], row);
    }
    for (guint j = 0; j < failing->len; j++)
        report(verdict, j % runs, &checks[j / runs], failing->pdata[j]);
}

static void check_overlap(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        guint present = 0;
        for (guint run = 0; run < verdict->run_count; run++)
            present += row->in_run[run] != NULL;
        if (present >= MIN(verdict->run_count, 2))
            return;
    }
    /* A run that failed outright is better described as incomplete. */
    bool has_empty_run = false;
    for (guint run = 0; run < verdict->run_count; run++)
        has_empty_run |= verdict->runs[run]->quantities->len == 0;
    ra_verdict_add_finding(verdict, "no_shared_quantity",
                           has_empty_run ? RA_INCOMPLETE : RA_INCOMPARABLE, NULL,
                           "The runs share no quantity%s.",
                           verdict->ignored->len > 0 ? " that the policy does not ignore" : "");
}

/* The rounds that `other` has and `quantity` lacks, before `limit`. */
static guint count_lost(const RaQuantity *quantity, const RaQuantity *other, guint limit)
{
    guint lost = 0;
    for (guint i = 0; i < ra_quantity_launch_count(other); i++)
        lost += ra_quantity_launch(other, i)->round < limit;
    for (RaRoundPair pair = {0}; ra_quantity_next_pair(quantity, other, &pair);)
        lost -= pair.first->round < limit;
    return lost;
}

/* A launch that left no result may be the very one that went wrong. Deterministic quantities need
 * only one, and a table may repeat some of its rows and not others. */
static bool has_lost_rounds(const RaVerdict *verdict, const RaAlignedQuantity *row, guint run)
{
    const RaQuantity *quantity = row->in_run[run];
    if (!quantity || row->class != RA_CLASS_NOISY)
        return false;
    guint count = ra_quantity_launch_count(quantity);
    bool skips_rounds = !quantity->key.row && count > 0 && count < verdict->runs[run]->round_count;
    /* Under a plan, one side may be a round ahead while the other is still running. */
    guint limit = verdict->look.planned > 0 ? verdict->look.rounds : G_MAXUINT;
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaQuantity *other = row->in_run[i];
        guint other_count = other ? ra_quantity_launch_count(other) : 0;
        if (other_count > 1 &&
            (verdict->paired ? count_lost(quantity, other, limit) > 0
                             : skips_rounds && other_count == verdict->runs[i]->round_count))
            return true;
    }
    return false;
}

static bool has_rounds(const RaVerdict *verdict)
{
    for (guint run = 0; run < verdict->run_count; run++)
        if (verdict->runs[run]->round_count > 0)
            return true;
    return false;
}

static void check_rounds(RaVerdict *verdict, guint run)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < verdict->rows->len && has_rounds(verdict); i++)
        if (has_lost_rounds(verdict, verdict->rows->pdata[i], run))
            g_ptr_array_add(rows, verdict->rows->pdata[i]);
    if (rows->len > 0)
        ra_verdict_add_finding(verdict, "missing_rounds", ra_fail_rows(rows, RA_INCOMPLETE), rows,
                               "%s lacks %s in some of the rounds.",
                               ra_verdict_run_label(verdict, run), ra_phrase_rows(verdict, rows));
}

void ra_check_evidence(RaVerdict *verdict)
{
    check_overlap(verdict);
    check_rows(verdict);
    for (guint run = 0; run < verdict->run_count; run++)
        check_rounds(verdict, run);
}
