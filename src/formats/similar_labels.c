#include "formats/similar_labels.h"

#include <string.h>

/* A column with more labels holds ids, and a longer text is no label that a person typed. */
#define MAX_LABELS 1000
#define MAX_LABEL_BYTES 200

static char *folded(const char *label)
{
    g_autofree char *plain =
        strlen(label) <= MAX_LABEL_BYTES ? g_utf8_normalize(label, -1, G_NORMALIZE_NFKC) : NULL;
    if (!plain)
        return g_strdup(label);
    char *text = g_strstrip(g_utf8_casefold(plain, -1));
    if (g_str_has_suffix(text, "."))
        text[strlen(text) - 1] = '\0';
    return text;
}

/* Sorted, so that the notes do not depend on addresses. */
static GList *sorted_keys(GHashTable *table)
{
    return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
}

void ra_note_similar_labels(RaRun *run, const char *column, GHashTable *labels)
{
    if (g_hash_table_size(labels) < 2 || g_hash_table_size(labels) > MAX_LABELS)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) sorted = sorted_keys(labels);
    for (const GList *label = sorted; label; label = label->next) {
        g_autofree char *key = folded(label->data);
        const char *similar = g_hash_table_lookup(seen, key);
        if (similar) {
            ra_run_add_note(run, RA_FINDING_SIMILAR_LABELS,
                            RA_ARGS(ra_arg_text("column", column), ra_arg_text("first", similar),
                                    ra_arg_text("second", label->data)));
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&key), label->data);
    }
}

void ra_note_similar_row_labels(RaRun *run)
{
    /* The run has interned every key and value, so pointers identify them. */
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < run->rows->len; i++) {
        const RaRow *row = run->rows->pdata[i];
        for (const RaField *field = row->fields; field < row->fields + row->field_count; field++) {
            if (field->is_json)
                continue;
            GHashTable *labels = g_hash_table_lookup(by_key, field->key);
            if (!labels) {
                labels = g_hash_table_new(NULL, NULL);
                g_hash_table_insert(by_key, (char *)field->key, labels);
            }
            if (g_hash_table_size(labels) <= MAX_LABELS)
                g_hash_table_add(labels, (char *)field->value);
        }
    }
    g_autoptr(GList) keys = sorted_keys(by_key);
    for (const GList *key = keys; key; key = key->next)
        ra_note_similar_labels(run, ra_context_short_key(key->data),
                               g_hash_table_lookup(by_key, key->data));
}
