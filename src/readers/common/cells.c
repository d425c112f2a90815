#include "readers/common/cells.h"

#include "base/number.h"
#include "formats/fields.h"
#include "record/names/model_path.h"

#include <float.h>
#include <math.h>
#include <string.h>

const RaMapping *ra_mapping_find(const RaMapping *mappings, const char *name)
{
    for (const RaMapping *mapping = mappings; mapping->name; mapping++)
        if (g_str_equal(mapping->name, name))
            return mapping;
    return NULL;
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
    bool is_name = role == RA_ROLE_SOFTWARE || role == RA_ROLE_MODEL || role == RA_ROLE_MACHINE;
    RaNumberText plain = ra_number_exact(*value);
    return !is_name ||
           (g_str_has_prefix(text, plain.text) &&
            g_strv_contains((const char *[]){"", ".0", NULL}, text + strlen(plain.text)));
}

static RaField number_field(RaRun *run, const char *key, double number)
{
    return (RaField){ra_run_keep(run, key), ra_run_keep(run, ra_number_exact(number).text),
                     isfinite(number)};
}

/* Text that looks the same is the same: editors change accents and spaces without showing it. */
static RaField text_field(RaRun *run, const char *key, const char *text)
{
    /* Normalising takes quadratic time, and no label is this long. */
    bool is_label = strlen(text) <= RA_MAX_NAME_BYTES && g_utf8_validate(text, -1, NULL);
    g_autofree char *plain =
        g_strstrip(is_label ? g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE) : g_strdup(text));
    double number = 0;
    return is_number(key, plain, &number)
               ? number_field(run, key, number)
               : (RaField){ra_run_keep(run, key), ra_run_keep(run, plain), false};
}

static void store(RaCells *cells, RaField field)
{
    if (*field.value)
        g_hash_table_insert(cells->fields, (char *)field.key, g_memdup2(&field, sizeof field));
}

/* The folder alone is kept, since it is the same for all the models of a sweep. Their rows then
 * line up with those from another machine. */
static void set_model(RaCells *cells, const char *key, const char *text)
{
    g_auto(RaModelPath) path = ra_model_path_split(text);
    g_autofree char *folder = g_strconcat("settings.", ra_context_short_key(key), "_folder", NULL);
    g_autofree char *snapshot = g_strconcat(key, "_snapshot", NULL);
    store(cells, text_field(cells->run, key, path.name));
    if (path.folder)
        store(cells, text_field(cells->run, folder, path.folder));
    if (path.snapshot)
        store(cells, text_field(cells->run, snapshot, path.snapshot));
}

void ra_cells_set(RaCells *cells, const char *prefix, const char *name, const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return;
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (cJSON_IsString(value) && g_str_has_prefix(key, "model.")) {
        set_model(cells, key, value->valuestring);
        return;
    }
    RaField field = cJSON_IsString(value)   ? text_field(cells->run, key, value->valuestring)
                    : cJSON_IsNumber(value) ? number_field(cells->run, key, value->valuedouble)
                                            : ra_field_from_json(cells->run, key, value);
    /* As JSON in a record, an object would be read back as several fields. */
    field.is_json &= !cJSON_IsObject(value);
    store(cells, field);
}

void ra_cells_set_text(RaCells *cells, const char *prefix, const char *name, const char *text)
{
    g_autoptr(cJSON) value = text ? cJSON_CreateStringReference(text) : NULL;
    ra_cells_set(cells, prefix, name, value);
}

void ra_cells_map(RaCells *cells, const char *prefix, const RaMapping *mappings,
                  const cJSON *record)
{
    for (const RaMapping *mapping = mappings; mapping->name; mapping++)
        ra_cells_set(cells, prefix, mapping->key, ra_lookup(record, mapping->name));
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
