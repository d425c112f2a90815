#include "formats/items/suites.h"

#include "record/names/vocabulary.h"

/* The labels that tell systems apart, such as "model=a", or "all tasks" if there are none. A file's
 * name is one of them if `file_is_system`, and otherwise it names a task. */
static const char *suite_name(RaRun *run, const RaNaming *naming, const RaRow *row,
                              bool file_is_system)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; row && i < row->field_count; i++) {
        const char *key = ra_context_short_key(row->fields[i].key);
        if (ra_naming_shows(naming, row->table, row->fields[i].key) &&
            !ra_name_in(key, RA_NAMES_TASK_COLUMN) && (file_is_system || !g_str_equal(key, "file")))
            g_string_append_printf(name, "%s%s=%s", name->len > 0 ? ", " : "", key,
                                   row->fields[i].value);
    }
    return ra_run_intern(run, name->len > 0 ? name->str : "all tasks");
}

/* A score that is in no suite yet joins one if there is another task beside it. */
static void assign(RaRun *run, const GPtrArray *scores, bool file_is_system)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs((const RaRun *[]){run}, 1);
    g_autoptr(GHashTable) first_tasks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < scores->len; i++) {
        RaQuantity *score = scores->pdata[i];
        if (score->suite.name)
            continue;
        const char *name = suite_name(run, naming, score->key.row, file_is_system);
        g_autofree char *key = g_strconcat(name, "\n", ra_key_metric(&score->key), NULL);
        RaQuantity *first = g_hash_table_lookup(first_tasks, key);
        if (first)
            first->suite = score->suite = (RaSuitePlace){name, RA_SUITE_TASK};
        else
            g_hash_table_insert(first_tasks, g_steal_pointer(&key), score);
    }
}

void ra_item_suites_assign(RaRun *run, GHashTable *names)
{
    g_autoptr(GPtrArray) scores = g_ptr_array_new();
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        if (g_hash_table_contains(names, quantity->base_name))
            g_ptr_array_add(scores, quantity);
    }
    assign(run, scores, true);
    assign(run, scores, false);
}
