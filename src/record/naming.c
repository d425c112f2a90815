#include "record/naming.h"

struct RaNaming {
    GHashTable *shown;          /* table to the set of keys that vary in it */
    GHashTable *shown_anywhere; /* the union of those sets */
};

/* The values of one field in one run's table. */
typedef struct {
    const char *first_value;
    guint rows_with_first_value;
} Column;

typedef struct {
    guint row_count;
    GHashTable *columns; /* key to Column */
} Table;

static void free_table(void *table)
{
    g_hash_table_unref(((Table *)table)->columns);
    g_free(table);
}

static void count_row(GHashTable *tables, const RaRow *row)
{
    Table *table = g_hash_table_lookup(tables, row->table);
    if (!table) {
        table = g_new0(Table, 1);
        table->columns = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        g_hash_table_insert(tables, (char *)row->table, table);
    }
    table->row_count++;
    for (guint i = 0; i < row->field_count; i++) {
        const RaField *field = &row->fields[i];
        Column *column = g_hash_table_lookup(table->columns, field->key);
        if (!column) {
            column = g_new0(Column, 1);
            column->first_value = field->value;
            g_hash_table_insert(table->columns, (char *)field->key, column);
        }
        column->rows_with_first_value += g_str_equal(column->first_value, field->value);
    }
}

static void mark_shown(RaNaming *naming, const char *table, const char *key)
{
    GHashTable *keys = g_hash_table_lookup(naming->shown, table);
    if (!keys) {
        keys = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(naming->shown, (char *)table, keys);
    }
    g_hash_table_add(keys, (char *)key);
    g_hash_table_add(naming->shown_anywhere, (char *)key);
}

void ra_naming_add_rows(RaNaming *naming, const GPtrArray *rows)
{
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_table);
    for (guint i = 0; i < rows->len; i++)
        count_row(tables, rows->pdata[i]);
    for (guint i = 0; i < rows->len; i++) {
        const RaRow *row = rows->pdata[i];
        const Table *table = g_hash_table_lookup(tables, row->table);
        for (guint j = 0; j < row->field_count; j++) {
            const Column *column = g_hash_table_lookup(table->columns, row->fields[j].key);
            if (column->rows_with_first_value < table->row_count)
                mark_shown(naming, row->table, row->fields[j].key);
        }
    }
}

RaNaming *ra_naming_new(void)
{
    RaNaming *naming = g_new(RaNaming, 1);
    naming->shown =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    naming->shown_anywhere = g_hash_table_new(g_str_hash, g_str_equal);
    return naming;
}

void ra_naming_free(RaNaming *naming)
{
    g_hash_table_unref(naming->shown);
    g_hash_table_unref(naming->shown_anywhere);
    g_free(naming);
}

bool ra_naming_shows(const RaNaming *naming, const char *table, const char *key)
{
    GHashTable *keys = table ? g_hash_table_lookup(naming->shown, table) : naming->shown_anywhere;
    return keys && g_hash_table_contains(keys, key);
}
