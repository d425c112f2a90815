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
    /* Items that only one run answered move the value, but say nothing about a change. */
    if (items && items->unanswered > 0 && part->evidence <= RA_OTHER_ITEMS)
        part->later_value = part->earlier_value + part->change.sum / part->change.items;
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

void ra_pool_part(RaScorePart *pool, const RaScorePart *part, double item_weight)
{
    bool is_first = pool->change.items == 0;
    ra_score_change_add_weighted(&pool->change, &part->change, item_weight);
    double weight = item_weight * part->change.items / pool->change.items;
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

static bool is_near(const RaScorePart *total, double earlier, double later)
{
    double limit = fmax(MAX_TOTAL_MISMATCH * total->margin, 1e-4 * fabs(total->earlier_value));
    return fabs(total->earlier_value - earlier) <= limit &&
           fabs(total->later_value - later) <= limit;
}

static double distance_from(const RaScorePart *total, const double means[2])
{
    return fabs(total->earlier_value - means[0]) + fabs(total->later_value - means[1]);
}

/* Whether the total is the plain mean of the tasks, in which a small task counts like a large one.
 */
static bool weighs_tasks_equally(const RaScorePart *total, const GPtrArray *tasks, double items)
{
    double by_task[2] = {0};
    double by_item[2] = {0};
    for (guint i = 0; i < tasks->len; i++) {
        const RaScorePart *task = tasks->pdata[i];
        const double values[2] = {task->earlier_value, task->later_value};
        for (int run = 0; run < 2; run++) {
            by_task[run] += values[run] / tasks->len;
            by_item[run] += values[run] * task->change.items / items;
        }
    }
    return is_near(total, by_task[0], by_task[1]) &&
           distance_from(total, by_task) + RA_FLOAT_ROUNDING < distance_from(total, by_item);
}

static void rank_part(RaScorePart *part, double usual_variance)
{
    double least = part->change.step * part->change.step;
    part->by_suite =
        (RaRankedTask){&part->change, sqrt(usual_variance > 0 ? usual_variance : least), 1};
    part->by_itself =
        (RaRankedTask){&part->change, sqrt(ra_score_change_null_variance(&part->change)), 1};
}

void ra_rank_pool(RaScorePart *pool)
{
    rank_part(pool, ra_score_change_null_variance(&pool->change));
}

static void pool_tasks(RaSuiteComparison *comparison, const GPtrArray *tasks, RaScorePart *total)
{
    double items = 0;
    double variance = 0;
    for (guint i = 0; i < tasks->len; i++) {
        items += ((const RaScorePart *)tasks->pdata[i])->change.items;
        variance += ra_score_change_null_variance(&((const RaScorePart *)tasks->pdata[i])->change);
    }
    RaScorePart *pool = &comparison->pool;
    bool has_equal_tasks = total && weighs_tasks_equally(total, tasks, items);
    for (guint i = 0; i < tasks->len; i++) {
        RaScorePart *task = tasks->pdata[i];
        ra_pool_part(pool, task, has_equal_tasks ? items / tasks->len / task->change.items : 1);
        if (task->quantity->suite == comparison->suite)
            rank_part(task, variance * task->change.items / items);
    }
    if (!total)
        return;
    pool->margin = total->margin;
    pool->is_out_of_tolerance = is_out_of_tolerance(pool);
    if (!is_near(total, pool->earlier_value, pool->later_value))
        comparison->other_total = total;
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

    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    RaScorePart *total = NULL;
    for (guint i = 0; i < comparison->parts->len; i++) {
        RaScorePart *part = comparison->parts->pdata[i];
        assume_flips(part, pilots);
        if (part->quantity == suite->total)
            total = part;
        else if (part->evidence != RA_NO_EVIDENCE && i < task_count)
            g_ptr_array_add(tasks, part);
        else if (part->evidence != RA_NO_EVIDENCE)
            ra_rank_pool(part);
    }
    if (tasks->len == 0)
        return NULL;
    pool_tasks(comparison, tasks, total);
    if (comparison->other_total && total && total->evidence != RA_NO_EVIDENCE)
        ra_rank_pool(total);
    return g_steal_pointer(&comparison);
}

void ra_suite_comparison_free(RaSuiteComparison *comparison)
{
    ra_score_change_clear(&comparison->pool.change);
    g_ptr_array_unref(comparison->parts);
    g_free(comparison);
}
