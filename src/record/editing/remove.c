#include "record/editing/remove.h"

#include <string.h>

/* Adds the words by which a score may name its task. */
static void add_names(GHashTable *names, const RaQuantity *score)
{
    for (const char *const *key = score->key.path; *key; key++)
        g_hash_table_add(names, (char *)*key);
    for (guint i = 0; score->key.row && i < score->key.row->field_count; i++)
        g_hash_table_add(names, (char *)score->key.row->fields[i].value);
}

/* A score decides for its answers. Once it is gone, a change in them must count by itself. */
static void unscore_answers(RaRun *run, GHashTable *unwanted)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) lost = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        if (quantity->items || ra_context_is_quality(quantity->info.kind))
            add_names(g_hash_table_contains(unwanted, quantity) ? lost : kept, quantity);
    }
    for (guint i = 0; g_hash_table_size(lost) > 0 && i < run->answers->len; i++) {
        RaAnswer *answer = &g_array_index(run->answers, RaAnswer, i);
        /* What follows a comma tells files or models apart. */
        g_autofree char *task =
            answer->task ? g_strndup(answer->task, strcspn(answer->task, ",")) : NULL;
        if (g_hash_table_size(kept) == 0 ||
            (task && g_hash_table_contains(lost, task) && !g_hash_table_contains(kept, task)))
            answer->is_scored = false;
    }
}

void ra_run_remove_quantities(RaRun *run, GHashTable *unwanted)
{
    unscore_answers(run, unwanted);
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
