#include "readers/common/field_map.h"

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

struct RaFieldMap {
    RaRun *run;
    GHashTable *by_key; /* key to RaField; the run owns the strings */
};

RaFieldMap *ra_field_map_new(RaRun *run)
{
    RaFieldMap *fields = g_new(RaFieldMap, 1);
    *fields = (RaFieldMap){run, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    return fields;
}

void ra_field_map_free(RaFieldMap *fields)
{
    g_hash_table_unref(fields->by_key);
    g_free(fields);
}

/* Whether `text` should be stored as a number. Version 1.10, commit 12e4567 and a 64-bit seed all
 * parse as doubles, but would be changed by it. */
static bool is_number(const char *key, const char *text, double *value)
{
    if (strlen(text) > DBL_DIG || !ra_number_parse(text, value))
        return false;
    RaRole role = ra_context_role(key);
    bool is_identifier =
        role == RA_ROLE_SOFTWARE || role == RA_ROLE_MODEL || role == RA_ROLE_MACHINE;
    RaNumberText plain = ra_number_exact(*value);
    return !is_identifier ||
           (g_str_has_prefix(text, plain.text) &&
            g_strv_contains((const char *[]){"", ".0", NULL}, text + strlen(plain.text)));
}

static RaField number_field(RaRun *run, const char *key, double number)
{
    return (RaField){ra_run_intern(run, key), ra_run_intern(run, ra_number_exact(number).text),
                     isfinite(number)};
}

/* Normalises Unicode and trims spaces, because editors change accents and spaces invisibly. */
static RaField text_field(RaRun *run, const char *key, const char *text)
{
    /* Skip normalisation for long text: it takes quadratic time, and labels are short. */
    bool is_label = strlen(text) <= RA_MAX_NAME_BYTES && g_utf8_validate(text, -1, NULL);
    g_autofree char *plain =
        g_strstrip(is_label ? g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE) : g_strdup(text));
    double number = 0;
    return is_number(key, plain, &number)
               ? number_field(run, key, number)
               : (RaField){ra_run_intern(run, key), ra_run_intern(run, plain), false};
}

static void store(RaFieldMap *fields, RaField field)
{
    if (*field.value)
        g_hash_table_insert(fields->by_key, (char *)field.key, g_memdup2(&field, sizeof field));
}

/* Stores the model's name and its folder as separate fields. All models of a sweep share the
 * folder, so it stays out of the quantity names, and rows match those from another machine. */
static void set_model(RaFieldMap *fields, const char *key, const char *text)
{
    g_auto(RaModelPath) path = ra_model_path_split(text);
    g_autofree char *folder = g_strconcat("settings.", ra_context_short_key(key), "_folder", NULL);
    g_autofree char *snapshot = g_strconcat(key, "_snapshot", NULL);
    store(fields, text_field(fields->run, key, path.name));
    if (path.folder)
        store(fields, text_field(fields->run, folder, path.folder));
    if (path.snapshot)
        store(fields, text_field(fields->run, snapshot, path.snapshot));
}

void ra_field_map_set(RaFieldMap *fields, const char *prefix, const char *name, const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return;
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (cJSON_IsString(value) && g_str_has_prefix(key, "model.")) {
        set_model(fields, key, value->valuestring);
        return;
    }
    RaField field = cJSON_IsString(value)   ? text_field(fields->run, key, value->valuestring)
                    : cJSON_IsNumber(value) ? number_field(fields->run, key, value->valuedouble)
                                            : ra_field_from_json(fields->run, key, value);
    /* Store an object as text. As JSON, a run record would read it back as several fields. */
    field.is_json &= !cJSON_IsObject(value);
    store(fields, field);
}

void ra_field_map_set_text(RaFieldMap *fields, const char *prefix, const char *name,
                           const char *text)
{
    g_autoptr(cJSON) value = text ? cJSON_CreateStringReference(text) : NULL;
    ra_field_map_set(fields, prefix, name, value);
}

void ra_field_map_set_from_record(RaFieldMap *fields, const char *prefix, const RaMapping *mappings,
                                  const cJSON *record)
{
    for (const RaMapping *mapping = mappings; mapping->name; mapping++)
        ra_field_map_set(fields, prefix, mapping->key, ra_lookup(record, mapping->name));
}

static GArray *list_fields(const RaFieldMap *fields)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(RaField));
    GHashTableIter iterator;
    void *field = NULL;
    g_hash_table_iter_init(&iterator, fields->by_key);
    while (g_hash_table_iter_next(&iterator, NULL, &field))
        g_array_append_vals(list, field, 1);
    return list;
}

const RaRow *ra_field_map_to_row(const RaFieldMap *fields, const char *table)
{
    g_autoptr(GArray) list = list_fields(fields);
    return ra_run_row(fields->run, table, (RaField *)(void *)list->data, list->len);
}

void ra_field_map_to_context(const RaFieldMap *fields)
{
    g_autoptr(GArray) list = list_fields(fields);
    for (guint i = 0; i < list->len; i++)
        ra_run_set_field(fields->run, g_array_index(list, RaField, i));
}
