/* Missing evidence never passes: rows that are absent, not finite, mismatched or out of bounds. */
#include "judge/steps.h"

#include "judge/phrase.h"

#include <math.h>

typedef struct {
    const char *code;
    RaDecision outcome;
    bool (*applies)(const RaComparison *row, const RaQuantity *quantity);
    const char *claim; /* the sentence is: run, claim, rows */
} Check;

static bool is_missing(const RaComparison *row, const RaQuantity *quantity)
{
    return !quantity && !row->change.is_new;
}

static bool is_not_finite(G_GNUC_UNUSED const RaComparison *row, const RaQuantity *quantity)
{
    return quantity && !ra_quantity_is_finite(quantity);
}

static bool counts_errors(const RaComparison *row, const RaQuantity *quantity)
{
    return quantity && row->meaning.kind == RA_KIND_ERRORS && quantity->value > 0;
}

static bool has_other_total(const RaComparison *row, const RaQuantity *quantity)
{
    return quantity && row->usable_count > 0 && fabs(quantity->total - row->usable[0]->total) > 0;
}

static bool has_other_items(const RaComparison *row, const RaQuantity *quantity)
{
    return row->flips && row->flips->unmatched > 0 && quantity == row->in_run[row->flips->run] &&
           !has_other_total(row, quantity);
}

static bool has_other_unit(const RaComparison *row, const RaQuantity *quantity)
{
    return quantity && quantity->meaning.unit && row->meaning.unit &&
           !g_str_equal(quantity->meaning.unit, row->meaning.unit);
}

static bool is_out_of_bounds(const RaComparison *row, const RaQuantity *quantity)
{
    return quantity && isfinite(quantity->value) &&
           (quantity->value < row->terms.min || quantity->value > row->terms.max);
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

static void check_run(RaVerdict *verdict, guint run, const Check *check)
{
    if (verdict->mode == RA_GATE && run == 0 && check->applies == is_out_of_bounds)
        return; /* a base that is out of bounds must not block its own repair */
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    bool counts = false;
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaComparison *row = verdict->rows->pdata[i];
        if (!check->applies(row, row->in_run[run]))
            continue;
        g_ptr_array_add(rows, row);
        counts |= ra_comparison_counts(row);
        row->pass = false;
        /* A count of failed requests that changed is a failure, not a result that moved. */
        row->outcome =
            check->applies == counts_errors ? check->outcome : MIN(row->outcome, check->outcome);
    }
    if (rows->len > 0)
        ra_verdict_find(verdict, check->code, counts ? check->outcome : RA_PASS, rows, "%s %s %s.",
                        ra_verdict_run_label(verdict, run), check->claim,
                        ra_phrase_rows(verdict, rows));
}

static void check_overlap(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaComparison *row = verdict->rows->pdata[i];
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
    ra_verdict_find(verdict, "no_shared_quantity", has_empty_run ? RA_INCOMPLETE : RA_INCOMPARABLE,
                    NULL, "The runs share no quantity%s.",
                    verdict->ignored->len > 0 ? " that the policy does not ignore" : "");
}

/* Deterministic quantities need only one launch, so only the noisy ones are expected in all. */
static void check_rounds(RaVerdict *verdict, guint run)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaComparison *row = verdict->rows->pdata[i];
        guint count = row->in_run[run] ? ra_quantity_launch_count(row->in_run[run]) : 0;
        /* A table may repeat some of its rows and not others. */
        if (row->class == RA_CLASS_NOISY && count > 0 && !row->in_run[run]->row &&
            count < verdict->runs[run]->round_count)
            g_ptr_array_add(rows, row);
    }
    if (rows->len > 0)
        ra_verdict_find(verdict, "missing_rounds", RA_PASS, rows,
                        "%s has %s in only some of its %u rounds.",
                        ra_verdict_run_label(verdict, run), ra_phrase_rows(verdict, rows),
                        verdict->runs[run]->round_count);
}

void ra_check_evidence(RaVerdict *verdict)
{
    check_overlap(verdict);
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        for (guint run = 0; run < verdict->run_count; run++)
            check_run(verdict, run, &checks[i]);
    for (guint run = 0; run < verdict->run_count; run++)
        check_rounds(verdict, run);
}
