#include "formats/producers/columns.h"

#include "base/number.h"
#include "formats/fields.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_COLLECTED_ROWS 100000

const RaColumn *ra_column_find(const RaColumn *columns, const char *name)
{
    for (const RaColumn *column = columns; column->name; column++)
        if (g_str_equal(column->name, name))
            return column;
    return NULL;
}

const cJSON *ra_column_get(const cJSON *record, const char *name)
{
    g_auto(GStrv) keys = g_strsplit(name, ".", -1);
    for (char **key = keys; *key; key++)
        record = ra_json_get(record, *key);
    return record;
}

bool ra_columns_present(const cJSON *record, const char *const *names)
{
    for (; *names; names++)
        if (!ra_json_get(record, *names))
            return false;
    return true;
}

bool ra_column_matches(const char *globs, const char *name)
{
    g_auto(GStrv) patterns = g_strsplit(globs, " ", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

GHashTable *ra_columns_index(const cJSON *object)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *node = cJSON_IsObject(object) ? object->child : NULL; node; node = node->next)
        g_hash_table_insert(index, node->string, node);
    return index;
}

typedef struct {
    cJSON *list;
    guint count;
} Collection;

static bool collect(const cJSON *record, void *data, GError **error)
{
    Collection *collection = data;
    if (++collection->count > MAX_COLLECTED_ROWS)
        return ra_fail(error, "more rows than the limit of %d", MAX_COLLECTED_ROWS);
    cJSON_AddItemToArray(collection->list, cJSON_Duplicate(record, true));
    return true;
}

cJSON *ra_columns_collect(RaSource *source, GError **error)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    return ra_source_each(source, collect, &(Collection){.list = list}, error)
               ? g_steal_pointer(&list)
               : NULL;
}

struct RaCells {
    RaRun *run;
    GHashTable *fields; /* key to RaField; the run owns the strings */
};

RaCells *ra_cells_new(RaRun *run)
{
    RaCells *cells = g_new(RaCells, 1);
    *cells = (RaCells){run, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    return cells;
}

void ra_cells_free(RaCells *cells)
{
    g_hash_table_unref(cells->fields);
    g_free(cells);
}

/* Version 1.10, commit 12e4567 and a 64-bit seed only look like doubles. */
static bool is_number(const char *key, const char *text, double *value)
{
    if (strlen(text) > DBL_DIG || !ra_number_parse(text, value))
        return false;
    RaRole role = ra_context_role(key);
    return role != RA_ROLE_SOFTWARE && role != RA_ROLE_MODEL && role != RA_ROLE_MACHINE;
}

void ra_cells_set(RaCells *cells, const char *prefix, const char *name, const cJSON *value)
{
    if (!value || cJSON_IsNull(value) || (cJSON_IsString(value) && !*value->valuestring))
        return;
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    RaField field = ra_field_from_json(cells->run, key, value);
    double number = value->valuedouble;
    if (cJSON_IsNumber(value) || (!field.is_json && is_number(key, field.value, &number))) {
        field.value = ra_run_keep(cells->run, ra_number_exact(number).text);
        field.is_json = isfinite(number);
    }
    g_hash_table_insert(cells->fields, (char *)field.key, g_memdup2(&field, sizeof field));
}

void ra_cells_set_text(RaCells *cells, const char *prefix, const char *name, const char *text)
{
    g_autoptr(cJSON) value = text ? cJSON_CreateStringReference(text) : NULL;
    ra_cells_set(cells, prefix, name, value);
}

void ra_cells_set_columns(RaCells *cells, const char *prefix, const RaColumn *columns,
                          const cJSON *record)
{
    for (const RaColumn *column = columns; column->name; column++)
        ra_cells_set(cells, prefix, column->key, ra_column_get(record, column->name));
}

static GArray *list_fields(const RaCells *cells)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    GHashTableIter iterator;
    void *field = NULL;
    g_hash_table_iter_init(&iterator, cells->fields);
    while (g_hash_table_iter_next(&iterator, NULL, &field))
        g_array_append_vals(fields, field, 1);
    return fields;
}

const RaRow *ra_cells_to_row(const RaCells *cells, const char *table)
{
    g_autoptr(GArray) fields = list_fields(cells);
    return ra_run_row(cells->run, table, (RaField *)(void *)fields->data, fields->len);
}

void ra_cells_to_context(const RaCells *cells)
{
    g_autoptr(GArray) fields = list_fields(cells);
    for (guint i = 0; i < fields->len; i++)
        ra_run_set_field(cells->run, g_array_index(fields, RaField, i));
}
