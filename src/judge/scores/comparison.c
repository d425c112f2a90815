#include "judge/scores/comparison.h"

#include "base/number.h"
#include "stats/distribution.h"

#include <math.h>

/* Without items, greedy reruns are taken to vary by at most this share of the variance between two
 * independent samples of items. At 80% accuracy, that holds while under 16% of the items flip. */
#define GREEDY_VARIANCE_SHARE 0.5

/* A total that is further than this share of its tolerance from its pooled tasks is another mean of
 * them, and is tested on its own too. */
#define MAX_TOTAL_MISMATCH 0.1

static bool is_out_of_tolerance(const RaScorePart *part)
{
    double rounding = 1e-12 * fmax(fabs(part->earlier_value), fabs(part->later_value));
    return fabs(part->later_value - part->earlier_value) > part->margin + rounding;
}

static RaScorePart *compare_score(RaAlignedQuantity *score, RaRunPair runs)
{
    const RaQuantity *earlier = score->in_run[runs.earlier];
    const RaQuantity *later = score->in_run[runs.later];
    if (!earlier || !later || !ra_quantity_is_finite(earlier) || !ra_quantity_is_finite(later))
        return NULL;
    bool is_paired = score->items && runs.earlier == 0 && runs.later == score->items_run;
    g_autoptr(RaItemPairs) own_items = is_paired ? NULL : ra_pair_items(earlier, later);
    const RaItemPairs *items = is_paired ? score->items : own_items;
    RaScorePart *part = g_new(RaScorePart, 1);
    *part = (RaScorePart){.quantity = score,
                          .first_value = score->samples.axis.scale,
                          .earlier_value = earlier->value,
                          .later_value = later->value,
                          .margin = score->samples.axis.margin};
    part->evidence = ra_add_score_evidence(&part->change, earlier, later, items);
    part->is_out_of_tolerance = is_out_of_tolerance(part);
    part->has_item_count = part->evidence <= RA_COUNTS || earlier->total == part->change.items;
    if (items && part->evidence <= RA_OTHER_ITEMS) {
        part->lower = items->lower->len;
        part->higher = items->higher->len;
    }
    return part;
}

static void free_part(void *part)
{
    ra_score_change_clear(&((RaScorePart *)part)->change);
    g_free(part);
}

void ra_pool_part(RaScorePart *pool, const RaScorePart *part)
{
    bool is_first = pool->change.items == 0;
    ra_score_change_add(&pool->change, &part->change, 1);
    double weight = part->change.items / pool->change.items;
    pool->first_value += weight * (part->first_value - pool->first_value);
    pool->earlier_value += weight * (part->earlier_value - pool->earlier_value);
    pool->later_value += weight * (part->later_value - pool->later_value);
    pool->margin += weight * (part->margin - pool->margin);
    pool->is_out_of_tolerance = is_out_of_tolerance(pool);
    pool->evidence = MAX(pool->evidence, part->evidence);
    pool->has_item_count = (is_first || pool->has_item_count) && part->has_item_count;
    pool->lower += part->lower;
    pool->higher += part->higher;
}

/* The variance that the pilots showed, as a share of `largest_variance`. One task's pilots give a
 * poor estimate, so it is pooled over the suite. */
static RaSpread share_in_pilots(const RaVerdict *verdict, const GPtrArray *tasks)
{
    double seen = 0;
    double largest = 0;
    double df = 0;
    for (guint i = 0; verdict->pilots_apply && i < tasks->len; i++) {
        const RaScorePart *task = tasks->pdata[i];
        const RaPilotNoise *pilots = task->quantity->pilots;
        const RaAxis *axis = &task->quantity->samples.axis;
        if (!pilots || pilots->source != RA_PILOTS_OWN || pilots->between_runs.df == 0 ||
            task->change.largest_variance == 0 || axis->scale == 0)
            continue;
        double sd = pilots->between_runs.sigma * axis->scale * task->change.items;
        seen += 2 * sd * sd / task->change.items;
        largest += task->change.largest_variance / task->change.items;
        df += pilots->between_runs.df;
    }
    return df > 0 ? (RaSpread){sqrt(seen / largest), df} : (RaSpread){0};
}

/* Totals do not show how many items flipped, so that is assumed, or taken from the pilots. */
static void assume_flips(RaScorePart *part, RaSpread pilots)
{
    double expected = part->quantity->info.expected == RA_CLASS_NOISY ? 1 : GREEDY_VARIANCE_SHARE;
    double largest = 1;
    if (pilots.sigma > 0) {
        double seen = pilots.sigma * pilots.sigma;
        double bound = seen * pilots.df / ra_chi_squared_quantile(0.01, pilots.df);
        expected = fmin(bound, fmax(expected, seen));
        largest = fmin(bound, fmax(largest, seen));
    }
    part->change.expected_variance *= expected;
    part->change.largest_variance *= largest;
}

/* Adds a part for each of `scores` that `seen` does not hold yet. */
static void add_parts(RaSuiteComparison *comparison, const GPtrArray *scores, GHashTable *seen)
{
    for (guint i = 0; i < scores->len; i++) {
        RaScorePart *part = g_hash_table_add(seen, scores->pdata[i])
                                ? compare_score(scores->pdata[i], comparison->runs)
                                : NULL;
        if (part)
            g_ptr_array_add(comparison->parts, part);
    }
}

/* `is_pooled` is false for a total or subtotal. */
static void choose_own_test(RaSuiteComparison *comparison, RaScorePart *part, bool is_pooled)
{
    const RaScorePart *pool = &comparison->pool;
    if (part->quantity->suite != comparison->suite || part->evidence == RA_NO_EVIDENCE)
        return;
    double mismatch =
        fabs(part->later_value - part->earlier_value - (pool->later_value - pool->earlier_value));
    if (part->quantity == comparison->suite->total && mismatch <= MAX_TOTAL_MISMATCH * part->margin)
        return;
    /* Ten lost items with none gained stand out against the suite's flip rate, though the task's
     * own ten flips could have gone that way by chance. */
    double variance = is_pooled ? ra_score_change_null_variance(&pool->change) *
                                      part->change.items / pool->change.items
                                : ra_score_change_null_variance(&part->change);
    double least = part->change.step * part->change.step;
    part->rank = (RaRankedTask){&part->change, sqrt(variance > 0 ? variance : least), 1};
}

RaSuiteComparison *ra_compare_suite(const RaVerdict *verdict, RaSuite *suite, RaRunPair runs)
{
    g_autoptr(RaSuiteComparison) comparison = g_new(RaSuiteComparison, 1);
    *comparison = (RaSuiteComparison){
        .suite = suite, .runs = runs, .parts = g_ptr_array_new_with_free_func(free_part)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_parts(comparison, suite->tasks, seen);
    guint task_count = comparison->parts->len;
    RaSpread pilots = share_in_pilots(verdict, comparison->parts);
    add_parts(comparison, suite->members, seen);

    RaScorePart *pool = &comparison->pool;
    for (guint i = 0; i < comparison->parts->len; i++) {
        RaScorePart *part = comparison->parts->pdata[i];
        assume_flips(part, pilots);
        if (i < task_count && part->evidence != RA_NO_EVIDENCE)
            ra_pool_part(pool, part);
    }
    if (pool->change.items == 0)
        return NULL;
    if (suite->total) {
        pool->margin = suite->total->samples.axis.margin;
        pool->is_out_of_tolerance = is_out_of_tolerance(pool);
    }
    for (guint i = 0; i < comparison->parts->len; i++)
        choose_own_test(comparison, comparison->parts->pdata[i], i < task_count);
    return g_steal_pointer(&comparison);
}

void ra_suite_comparison_free(RaSuiteComparison *comparison)
{
    ra_score_change_clear(&comparison->pool.change);
    g_ptr_array_unref(comparison->parts);
    g_free(comparison);
}
