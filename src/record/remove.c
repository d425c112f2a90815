#include "record/remove.h"

void ra_run_remove_quantities(RaRun *run, GHashTable *unwanted)
{
    gsize count = 0;
    g_autofree RaQuantity **quantities = (RaQuantity **)g_ptr_array_steal(run->quantities, &count);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_contains(unwanted, quantities[i])) {
            g_hash_table_remove(run->quantity_set, quantities[i]);
            ra_quantity_free(quantities[i]);
        } else {
            g_ptr_array_add(run->quantities, quantities[i]);
        }
    }
}
