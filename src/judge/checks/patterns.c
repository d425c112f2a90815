/* What a reader would miss by looking only at which rows passed. */
#include "judge/modes/steps.h"

#include "base/number.h"
#include "judge/phrase.h"
#include "stats/distribution.h"

#include <math.h>

static bool is_unexpectedly_different(const RaAlignedQuantity *row)
{
    bool expected =
        row->info.expected == RA_CLASS_DETERMINISTIC || row->class == RA_CLASS_DETERMINISTIC;
    bool differs = row->abs_diff > 0 || ra_aligned_launches_differ(row);
    return expected && differs && row->criteria.declared != RA_CLASS_NOISY &&
           row->info.kind != RA_KIND_ERRORS;
}

static void find_not_identical(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, is_unexpectedly_different);
    if (rows->len == 0)
        return;
    const RaAlignedQuantity *widest = ra_widest_row(rows);
    /* In a gate the two sides are meant to differ, so it is no surprise. */
    const char *claim =
        verdict->mode == RA_GATE
            ? ra_phrase_agree(rows->len, "is deterministic, and is", "are deterministic, and are")
            : ra_phrase_agree(rows->len, "should be deterministic, but is",
                              "should be deterministic, but are");
    ra_verdict_add_finding(
        verdict, "not_identical", RA_PASS, rows, "%s %s not identical%s.",
        ra_phrase_rows(verdict, rows), claim,
        widest->abs_diff > 0
            ? ra_verdict_printf(verdict, ": %s by %s",
                                rows->len > 1
                                    ? ra_verdict_printf(verdict, "%s differs", widest->name)
                                    : "the runs differ",
                                ra_phrase_difference(verdict, widest))
            : " from round to round");
}

static double chance_of_passing(const RaAlignedQuantity *row)
{
    double tolerance = ra_aligned_axis_margin(row);
    return 1 - ra_t_two_sided_p(tolerance / (row->found.spread.sigma * G_SQRT2), INFINITY);
}

/* A row's own one difference is no evidence about its noise. */
static bool passed_by_luck(const RaAlignedQuantity *row)
{
    bool is_known = row->found.source == RA_NOISE_RECORD ||
                    (row->found.spread.df >= 2 && row->found.source != RA_NOISE_ASSUMED);
    return row->pass && row->abs_diff > 0 && row->abs_diff <= ra_aligned_margin(row) && is_known &&
           chance_of_passing(row) < 0.8;
}

static void find_luck(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, passed_by_luck);
    double best = 0;
    for (guint i = 0; i < rows->len; i++)
        best = fmax(best, chance_of_passing(rows->pdata[i]));
    if (rows->len > 0)
        ra_verdict_add_finding(
            verdict, "passed_by_luck", RA_PASS, rows,
            "%s passed by luck: at the noise found, %s would pass %s%.0f%% of reruns.",
            ra_phrase_rows(verdict, rows), ra_phrase_agree(rows->len, "it", "each"),
            ra_phrase_agree(rows->len, "about ", "at most "), 100 * best);
}

/* Few rows can move together by chance, so they count only if every one is out of tolerance. */
static bool is_common_shift(guint moved, guint others, guint outside)
{
    if (outside == 0 || moved < 9 * others)
        return false;
    return ra_sign_test_p(moved, others) <= 0.05 || (moved >= 4 && outside == moved);
}

static bool find_common_shift_in_run(RaVerdict *verdict, const GPtrArray *rows, guint run,
                                     double sign)
{
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    guint outside = 0;
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        double change = sign * (row->usable[run]->value / row->usable[0]->value - 1);
        if (change > 0) {
            g_ptr_array_add(moved, row);
            g_array_append_val(changes, change);
            outside += change * fabs(row->scale) > ra_aligned_margin(row);
        }
    }
    if (!is_common_shift(moved->len, rows->len - moved->len, outside))
        return false;
    const RaAlignedQuantity *any = rows->pdata[0];
    ra_verdict_add_finding(
        verdict, "common_shift", RA_PASS, moved,
        "%s %u %s rows %s together from %s to %s, by a median of %s. That points at one "
        "cause, such as the state of the machine.",
        moved->len == rows->len ? "All" : ra_verdict_printf(verdict, "%u of", moved->len),
        rows->len, ra_kind_traits(any->info.kind)->noun, sign > 0 ? "rose" : "fell",
        ra_verdict_run_label(verdict, 0), ra_verdict_run_label(verdict, run),
        ra_number_percent(ra_median(&g_array_index(changes, double, 0), changes->len)).text);
    return true;
}

static void find_common_shift(RaVerdict *verdict, RaKind kind)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (row->info.kind == kind && row->class == RA_CLASS_NOISY && !row->arms.derivation &&
            row->logarithmic && row->usable_count == verdict->run_count)
            g_ptr_array_add(rows, row);
    }
    for (guint run = 1; run < verdict->run_count; run++)
        if (find_common_shift_in_run(verdict, rows, run, 1) ||
            find_common_shift_in_run(verdict, rows, run, -1))
            return;
}

/* From zero, or over a step or two of a tiny value's last digit, a percentage means little. */
static bool needs_absolute_tolerance(const RaAlignedQuantity *row)
{
    if (row->inside || row->criteria.exact == RA_YES || row->info.kind == RA_KIND_ERRORS)
        return false;

    return row->scale == 0 || (fabs(row->scale) < 0.1 && row->abs_diff < 2.5 * row->resolution &&
                               row->info.kind != RA_KIND_SCORE);
}

static void find_tiny_values(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, needs_absolute_tolerance);
    if (rows->len == 0)
        return;
    const RaAlignedQuantity *row = rows->pdata[0];
    ra_verdict_add_finding(
        verdict, "needs_absolute_tolerance", RA_PASS, rows,
        "A percentage means little on a value as near zero as %s. If so small a difference "
        "does not matter, give it a floor in the policy, such as \"absolute\": %g%s%s.",
        ra_phrase_rows(verdict, rows), ra_number_round_up(ra_number_round(2 * row->abs_diff, 6), 1),
        rows->len > 1 ? " for " : "", rows->len > 1 ? row->name : "");
}

void ra_find_patterns(RaVerdict *verdict)
{
    if (ra_verdict_is_void(verdict))
        return;
    find_not_identical(verdict);
    find_tiny_values(verdict);
    if (verdict->mode == RA_GATE && verdict->paired)
        return; /* the bounds leave nothing to luck, and interleaving rules the machine out */
    find_luck(verdict);
    for (int kind = 0; ra_kind_words[kind]; kind++)
        find_common_shift(verdict, (RaKind)kind);
}
