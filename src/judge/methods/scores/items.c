#include "judge/methods/scores/items.h"

#include "base/text.h"

#include <math.h>

/* Means of the same answers in another order can differ by this fraction. */
#define SUM_ROUNDING 1e-12

/* An item that stands alone, or a cluster of items. */
typedef struct {
    double items;
    double sums[2];    /* of the outcomes in each run */
    double answers[2]; /* behind those outcomes */
} Unit;

typedef struct {
    RaItemPairs *pairs;
    GPtrArray *clusters; /* Unit, in the order of the file so that sums are repeatable */
    GHashTable *cluster_by_name;
    RaInterval outcomes; /* the lowest and the highest */
    guint most_answers[2];
    double answer_ratio; /* the later run's answers to the first item, over the earlier run's */
    bool has_other_ratio;
    double answer_gap; /* the sum of the differences in the number of answers */
} Pairing;

/* Some files list only the items that failed. The other items are then known to have passed. */
static bool lists_only_failures(const RaQuantity *score)
{
    guint count = score->items ? score->items->len : 0;
    for (guint i = 0; i < count; i++)
        if (g_array_index(score->items, RaItem, i).outcome != 0)
            return false;
    return count == score->total - score->passed;
}

static double difference_beyond_rounding(double before, double after)
{
    return fabs(after - before) <= SUM_ROUNDING * fabs(before) ? 0 : after - before;
}

/* The variance of a unit's sum in one run, if its answers are right or wrong. */
static double sampling_variance(const Unit *unit, int run)
{
    double share = unit->sums[run] / unit->items;
    if (unit->answers[run] < 2 || share < 0 || share > 1)
        return NAN;
    return unit->items * unit->items * share * (1 - share) / (unit->answers[run] - 1);
}

static void add_unit(RaScoreChange *change, const Unit *unit)
{
    ra_score_change_add_unit(change, difference_beyond_rounding(unit->sums[0], unit->sums[1]),
                             unit->items);
    change->answers += unit->answers[0];
    change->sampling_variance += fmax(sampling_variance(unit, 0) + sampling_variance(unit, 1), 0);
}

static Unit *find_cluster(const Pairing *pairing, const char *name)
{
    Unit *unit = g_hash_table_lookup(pairing->cluster_by_name, name);
    if (!unit) {
        unit = g_new0(Unit, 1);
        g_ptr_array_add(pairing->clusters, unit);
        g_hash_table_insert(pairing->cluster_by_name, (char *)name, unit);
    }
    return unit;
}

/* One run may ask every question more often. If it does so unevenly, answers were lost. */
static void compare_answers(Pairing *pairing, double before, double after)
{
    if (pairing->answer_ratio == 0)
        pairing->answer_ratio = after / before;
    pairing->has_other_ratio |= after / before != pairing->answer_ratio;
    pairing->answer_gap += fabs(after - before);
}

static void add_pair(Pairing *pairing, RaItem before, RaItem after, bool is_in_both)
{
    RaItemPairs *pairs = pairing->pairs;
    if (!isfinite(before.outcome) || !isfinite(after.outcome)) {
        *(is_in_both ? &pairs->unanswered : &pairs->unmatched) +=
            isfinite(before.outcome) || isfinite(after.outcome);
        return;
    }
    if (before.question && after.question && !g_str_equal(before.question, after.question)) {
        pairs->unmatched++;
        return;
    }
    compare_answers(pairing, MAX(before.answers, 1), MAX(after.answers, 1));
    pairs->count++;
    pairs->first_mean += (before.outcome - pairs->first_mean) / pairs->count;
    double difference = difference_beyond_rounding(before.outcome, after.outcome);
    if (difference != 0)
        g_ptr_array_add(difference < 0 ? pairs->lower : pairs->higher, (char *)before.id);

    const char *cluster = before.cluster ? before.cluster : after.cluster;
    Unit alone = {0};
    Unit *unit = cluster ? find_cluster(pairing, cluster) : &alone;
    unit->items++;
    for (int run = 0; run < 2; run++) {
        RaItem item = run == 0 ? before : after;
        unit->sums[run] += item.outcome;
        unit->answers[run] += MAX(item.answers, 1);
        pairs->are_binary &= item.outcome == 0 || item.outcome == 1;
        pairing->outcomes.low = fmin(pairing->outcomes.low, item.outcome);
        pairing->outcomes.high = fmax(pairing->outcomes.high, item.outcome);
        pairing->most_answers[run] = MAX(pairing->most_answers[run], item.answers);
    }
    if (!cluster)
        add_unit(&pairs->change, unit);
}

/* `unlisted` is the outcome of an item that a score does not list. */
static void add_pairs(Pairing *pairing, const GArray *first, const GArray *second, double unlisted)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; first && i < first->len; i++) {
        RaItem *item = &g_array_index(first, RaItem, i);
        g_hash_table_insert(unpaired, (char *)item->id, item);
    }
    for (guint i = 0; second && i < second->len; i++) {
        RaItem item = g_array_index(second, RaItem, i);
        const RaItem *partner = g_hash_table_lookup(unpaired, item.id);
        add_pair(pairing, partner ? *partner : (RaItem){.id = item.id, .outcome = unlisted}, item,
                 partner);
        g_hash_table_remove(unpaired, item.id);
    }
    for (guint i = 0; first && i < first->len; i++) {
        RaItem item = g_array_index(first, RaItem, i);
        if (g_hash_table_remove(unpaired, item.id))
            add_pair(pairing, item, (RaItem){.id = item.id, .outcome = unlisted}, false);
    }
    for (guint i = 0; i < pairing->clusters->len; i++)
        add_unit(&pairing->pairs->change, pairing->clusters->pdata[i]);
}

/* Counts the items that neither score lists, because they passed in both runs. */
static void add_unlisted_passes(RaItemPairs *pairs, const RaQuantity *first)
{
    double passes = fmax(first->total - pairs->count, 0);
    const RaScoreChange unchanged = {.items = passes,
                                     .units = passes,
                                     .paired_items = passes,
                                     .sum_mm = passes,
                                     .answers = passes};
    ra_score_change_add(&pairs->change, &unchanged, 1);
    pairs->unmatched += pairs->count > first->total;
    pairs->count = (guint)first->total;
    pairs->first_mean = first->passed / first->total;
}

/* One answer can span the range of the outcomes, unless smaller changes were seen. */
static double smallest_step(const Pairing *pairing)
{
    double step = fmax(pairing->outcomes.high - pairing->outcomes.low, 1) /
                  MIN(pairing->most_answers[0], pairing->most_answers[1]);
    const GArray *differences = pairing->pairs->change.differences;
    for (guint i = 0; differences && i < differences->len; i++)
        step = fmin(step, fabs(g_array_index(differences, double, i)));
    return step;
}

RaItemPairs *ra_pair_items(const RaQuantity *first, const RaQuantity *second)
{
    bool only_failures = lists_only_failures(first) && lists_only_failures(second) &&
                         first->total == second->total && first->total <= G_MAXINT &&
                         (first->passed > 0 || second->passed > 0);
    if (only_failures ? !first->items && !second->items : !first->items || !second->items)
        return NULL;
    RaItemPairs *pairs = g_new(RaItemPairs, 1);
    *pairs =
        (RaItemPairs){.are_binary = true, .lower = g_ptr_array_new(), .higher = g_ptr_array_new()};
    g_autoptr(GPtrArray) clusters = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) cluster_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Pairing pairing = {.pairs = pairs,
                       .clusters = clusters,
                       .cluster_by_name = cluster_by_name,
                       .outcomes = {INFINITY, -INFINITY},
                       .most_answers = {1, 1}};
    add_pairs(&pairing, first->items, second->items, only_failures ? 1 : NAN);
    if (only_failures)
        add_unlisted_passes(pairs, first);
    g_ptr_array_sort(pairs->lower, ra_text_compare);
    g_ptr_array_sort(pairs->higher, ra_text_compare);
    pairs->missing_answers = pairing.has_other_ratio ? pairing.answer_gap : 0;
    pairs->change.step = smallest_step(&pairing);
    pairs->difference = pairs->change.sum / pairs->change.items;
    pairs->interval = ra_score_change_interval(&pairs->change, 0.95);
    pairs->p = ra_score_change_p(&pairs->change);
    return pairs;
}

void ra_item_pairs_free(RaItemPairs *pairs)
{
    g_ptr_array_unref(pairs->lower);
    g_ptr_array_unref(pairs->higher);
    ra_score_change_clear(&pairs->change);
    g_free(pairs);
}

guint ra_item_pairs_changed(const RaItemPairs *pairs)
{
    return pairs ? pairs->lower->len + pairs->higher->len : 0;
}
