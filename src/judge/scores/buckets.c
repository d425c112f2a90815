#include "judge/scores/buckets.h"

RaBuckets *ra_buckets_new(void)
{
    RaBuckets *buckets = g_new(RaBuckets, 1);
    *buckets = (RaBuckets){g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return buckets;
}

void ra_buckets_free(RaBuckets *buckets)
{
    g_ptr_array_unref(buckets->lists);
    g_hash_table_unref(buckets->by_key);
    g_free(buckets);
}

void ra_buckets_add(RaBuckets *buckets, char *key, void *member)
{
    GPtrArray *list = g_hash_table_lookup(buckets->by_key, key);
    if (!list) {
        list = g_ptr_array_new();
        g_ptr_array_add(buckets->lists, list);
    }
    g_hash_table_insert(buckets->by_key, key, list);
    g_ptr_array_add(list, member);
}
