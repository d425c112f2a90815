#include "report/pages/verdict/sections/groups.h"

GPtrArray *ra_group_quantities(const GPtrArray *quantities, GHashFunc hash, GEqualFunc are_alike)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_member = g_hash_table_new(hash, are_alike);
    for (guint i = 0; i < quantities->len; i++) {
        GPtrArray *group = g_hash_table_lookup(by_member, quantities->pdata[i]);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_member, quantities->pdata[i], group);
        }
        g_ptr_array_add(group, quantities->pdata[i]);
    }
    return groups;
}

const RaAlignedQuantity *ra_first_in_group(const void *group_pointer)
{
    return (*(const GPtrArray *const *)group_pointer)->pdata[0];
}
