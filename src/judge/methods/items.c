#include "judge/methods/items.h"

#include "base/text.h"

#include <math.h>

/* Some files list only the items that failed. The other items are then known to have passed. */
static bool lists_only_failures(const RaQuantity *score)
{
    guint count = score->items ? score->items->len : 0;
    for (guint i = 0; i < count; i++)
        if (g_array_index(score->items, RaItem, i).outcome != 0)
            return false;
    return count == score->total - score->passed;
}

static void add_pair(RaItemPairs *pairs, GArray *differences, const char *id, double before,
                     double after)
{
    if (!isfinite(before) || !isfinite(after)) {
        pairs->unmatched += isfinite(before) || isfinite(after);
        return;
    }
    pairs->count++;
    pairs->first_mean += (before - pairs->first_mean) / pairs->count;
    pairs->are_binary &= (before == 0 || before == 1) && (after == 0 || after == 1);
    double difference = after - before;
    if (difference == 0)
        return;
    g_ptr_array_add(difference < 0 ? pairs->lower : pairs->higher, (char *)id);
    g_array_append_val(differences, difference);
}

/* `unlisted` is the outcome of an item that a score does not list. */
static void add_pairs(RaItemPairs *pairs, GArray *differences, const GArray *first,
                      const GArray *second, double unlisted)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; first && i < first->len; i++) {
        RaItem *item = &g_array_index(first, RaItem, i);
        g_hash_table_insert(unpaired, (char *)item->id, item);
    }
    for (guint i = 0; second && i < second->len; i++) {
        const RaItem *item = &g_array_index(second, RaItem, i);
        const RaItem *partner = g_hash_table_lookup(unpaired, item->id);
        add_pair(pairs, differences, item->id, partner ? partner->outcome : unlisted,
                 item->outcome);
        g_hash_table_remove(unpaired, item->id);
    }
    for (guint i = 0; first && i < first->len; i++) {
        const RaItem *item = &g_array_index(first, RaItem, i);
        if (g_hash_table_remove(unpaired, item->id))
            add_pair(pairs, differences, item->id, item->outcome, unlisted);
    }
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
    g_autoptr(GArray) differences = g_array_new(FALSE, FALSE, sizeof(double));
    add_pairs(pairs, differences, first->items, second->items, only_failures ? 1 : NAN);
    if (only_failures) {
        pairs->unmatched += pairs->count > first->total;
        pairs->count = (guint)first->total;
        pairs->first_mean = first->passed / first->total;
    }
    g_ptr_array_sort(pairs->lower, ra_text_compare);
    g_ptr_array_sort(pairs->higher, ra_text_compare);
    if (pairs->count > 0)
        pairs->test =
            pairs->are_binary
                ? ra_test_paired_proportions(pairs->lower->len, pairs->higher->len, pairs->count)
                : ra_test_paired_outcomes((const double *)(void *)differences->data,
                                          differences->len, pairs->count);
    return pairs;
}

void ra_item_pairs_free(RaItemPairs *pairs)
{
    g_ptr_array_unref(pairs->lower);
    g_ptr_array_unref(pairs->higher);
    g_free(pairs);
}

guint ra_item_pairs_changed(const RaItemPairs *pairs)
{
    return pairs ? pairs->lower->len + pairs->higher->len : 0;
}

double ra_item_pairs_p(const RaItemPairs *pairs)
{
    return fmin(1, 2 * fmin(pairs->test.p_lower, pairs->test.p_higher));
}
