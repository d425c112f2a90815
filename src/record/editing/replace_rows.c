#include "record/editing/replace_rows.h"

bool ra_run_replace_rows(RaRun *run, RaRowChooser *choose, void *data, GError **error)
{
    /* The old rows live until every quantity has its new one. */
    g_autoptr(RaRun) old = ra_run_new();
    GPtrArray *no_rows = old->rows;
    old->rows = run->rows;
    run->rows = no_rows;
    g_hash_table_remove_all(run->row_set);
    g_hash_table_remove_all(run->quantity_set);
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        const char *table = choose(quantity, g_array_set_size(fields, 0), data);
        quantity->key.row =
            table ? ra_run_row(run, table, (RaField *)(void *)fields->data, fields->len) : NULL;
        if (!g_hash_table_add(run->quantity_set, quantity))
            return ra_fail(error, "two results are both named \"%s\"", quantity->base_name);
    }
    return true;
}
