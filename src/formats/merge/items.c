#include "formats/merge/items.h"

#include <math.h>

typedef struct {
    const GArray *items;
    guint launches;
} Repeat;

struct RaItemMerger {
    GHashTable *repeats; /* the merged RaQuantity to its GArray of Repeat */
};

/* A new array of the items of `other`, in the order of `first`. NULL unless the ids are the same.
 */
static const RaItem **match_by_id(const GArray *first, const GArray *other)
{
    if (!first || !other || first->len != other->len)
        return NULL;
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < other->len; i++) {
        RaItem *item = &g_array_index(other, RaItem, i);
        g_hash_table_insert(unmatched, (char *)item->id, item);
    }
    g_autofree const RaItem **matches = g_new(const RaItem *, first->len + 1);
    for (guint i = 0; i < first->len; i++) {
        const char *id = g_array_index(first, RaItem, i).id;
        matches[i] = g_hash_table_lookup(unmatched, id);
        if (!g_hash_table_remove(unmatched, id))
            return NULL;
    }
    return g_steal_pointer(&matches);
}

bool ra_items_are_same(const GArray *left, const GArray *right)
{
    g_autofree const RaItem **matches = match_by_id(left, right);
    for (guint i = 0; matches && i < left->len; i++) {
        double outcome = g_array_index(left, RaItem, i).outcome;
        if (outcome != matches[i]->outcome && !(isnan(outcome) && isnan(matches[i]->outcome)))
            return false;
    }
    return matches || (!left && !right);
}

RaItemMerger *ra_item_merger_new(void)
{
    RaItemMerger *merger = g_new(RaItemMerger, 1);
    merger->repeats = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return merger;
}

void ra_item_merger_free(RaItemMerger *merger)
{
    g_hash_table_unref(merger->repeats);
    g_free(merger);
}

void ra_item_merger_add(RaItemMerger *merger, RaQuantity *merged, const GArray *items,
                        guint launches)
{
    if (!merged->items)
        return;
    if (!g_hash_table_contains(merger->repeats, merged))
        g_hash_table_insert(merger->repeats, merged, g_array_new(FALSE, FALSE, sizeof(Repeat)));
    g_array_append_vals(g_hash_table_lookup(merger->repeats, merged), &(Repeat){items, launches},
                        1);
}

static void merge_items(RaQuantity *merged, const GArray *repeats)
{
    const Repeat *all = (const Repeat *)(void *)repeats->data;
    bool are_identical = true;
    for (guint i = 1; are_identical && i < repeats->len; i++)
        are_identical = ra_items_are_same(merged->items, all[i].items);
    if (are_identical)
        return;

    RaItem *items = (RaItem *)(void *)merged->items->data;
    guint count = merged->items->len;
    for (guint j = 0; j < count; j++) {
        items[j].outcome = 0;
        items[j].answers = 0;
    }
    double launches = 0;
    for (guint i = 0; i < repeats->len; i++) {
        g_autofree const RaItem **matches = match_by_id(merged->items, all[i].items);
        if (!matches) {
            g_clear_pointer(&merged->items, g_array_unref);
            return;
        }
        launches += all[i].launches;
        for (guint j = 0; j < count; j++) {
            items[j].outcome += all[i].launches * matches[j]->outcome;
            items[j].answers = MIN(items[j].answers + MAX(matches[j]->answers, 1), G_MAXINT);
        }
    }
    for (guint j = 0; j < count; j++)
        items[j].outcome /= launches;
}

void ra_item_merger_apply(const RaItemMerger *merger)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, merger->repeats);
    for (void *merged, *repeats; g_hash_table_iter_next(&iterator, &merged, &repeats);)
        merge_items(merged, repeats);
}
