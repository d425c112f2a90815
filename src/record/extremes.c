#include "record/extremes.h"

#include "base/json/members.h"
#include "base/json/print.h"

#include <math.h>
#include <string.h>

RaExtremes ra_extremes_empty(const char *name)
{
    return (RaExtremes){.name = name, .lowest.value = INFINITY, .highest.value = -INFINITY};
}

static void add_value(RaExtremes *extremes, double value, const char *log)
{
    if (isfinite(value) && value < extremes->lowest.value)
        extremes->lowest = (RaExtreme){value, log};
    if (isfinite(value) && value > extremes->highest.value)
        extremes->highest = (RaExtreme){value, log};
}

void ra_extremes_add(RaExtremes *extremes, const RaQuantity *quantity, const char *log,
                     bool has_samples)
{
    add_value(extremes, quantity->value, log);
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++) {
        const RaLaunch *launch = ra_quantity_launch(quantity, i);
        add_value(extremes, launch->value, log);
        for (guint j = 0; has_samples && launch->samples && j < launch->within.count; j++)
            add_value(extremes, launch->samples[j], log);
    }
}

static void write_extreme(cJSON *entry, const char *key, RaExtreme extreme)
{
    if (!isfinite(extreme.value))
        return;
    cJSON *object = cJSON_AddObjectToObject(entry, key);
    ra_json_add_number(object, "value", extreme.value);
    ra_json_add_string(object, "log", extreme.log);
}

void ra_extremes_store(RaRun *run, const GArray *list)
{
    if (list->len == 0)
        return;
    g_autoptr(cJSON) entries = cJSON_CreateArray();
    for (guint i = 0; i < list->len; i++) {
        const RaExtremes *extremes = &g_array_index(list, RaExtremes, i);
        cJSON *entry = cJSON_CreateObject();
        ra_json_add_string(entry, "name", extremes->name);
        write_extreme(entry, "lowest", extremes->lowest);
        write_extreme(entry, "highest", extremes->highest);
        if (extremes->missing > 0)
            ra_json_add_number(entry, "missing", extremes->missing);
        if (extremes->not_finite > 0)
            ra_json_add_number(entry, "not_finite", extremes->not_finite);
        cJSON_AddItemToArray(entries, entry);
    }
    g_autofree char *json = ra_json_canonical(entries);
    ra_run_set_field(run, (RaField){RA_EXTREMES_KEY, json, true});
}

static RaExtreme read_extreme(const cJSON *entry, const char *key)
{
    const cJSON *object = ra_json_get(entry, key);
    return (RaExtreme){ra_json_get_number(object, "value"),
                       g_strdup(ra_json_get_string(object, "log"))};
}

static guint read_count(const cJSON *entry, const char *key)
{
    return (guint)fmin(fmax(ra_json_get_number(entry, key), 0), G_MAXINT);
}

static void free_loaded(void *data)
{
    RaExtremes *extremes = data;
    g_free((char *)extremes->name);
    g_free((char *)extremes->lowest.log);
    g_free((char *)extremes->highest.log);
    g_free(extremes);
}

GHashTable *ra_extremes_load(const RaRun *run)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_loaded);
    const RaField *field = ra_run_field(run, RA_EXTREMES_KEY);
    g_autoptr(cJSON) entries = field ? ra_json_parse(field->value, RA_FIRST_LINE, NULL) : NULL;
    for (const cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next) {
        char *name = g_strdup(ra_json_get_string(entry, "name"));
        if (!name)
            continue;
        const RaExtremes extremes = {name, read_extreme(entry, "lowest"),
                                     read_extreme(entry, "highest"), read_count(entry, "missing"),
                                     read_count(entry, "not_finite")};
        g_hash_table_replace(by_name, name, g_memdup2(&extremes, sizeof extremes));
    }
    return by_name;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const RaExtremes *)left)->name, ((const RaExtremes *)right)->name);
}

static void widen(RaExtremes *all, const RaExtremes *one)
{
    add_value(all, one->lowest.value, one->lowest.log);
    add_value(all, one->highest.value, one->highest.log);
    all->missing += one->missing;
    all->not_finite += one->not_finite;
}

void ra_extremes_merge(RaRun *merged, const RaRun *const *runs, guint count)
{
    /* The tables own the strings. */
    g_autoptr(GPtrArray) tables =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(RaExtremes));
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(tables, ra_extremes_load(runs[i]));
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, tables->pdata[i]);
        for (void *entry; g_hash_table_iter_next(&iterator, NULL, &entry);)
            g_array_append_vals(entries, entry, 1);
    }
    g_array_sort(entries, compare_names);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(RaExtremes));
    for (guint i = 0; i < entries->len; i++) {
        const RaExtremes *entry = &g_array_index(entries, RaExtremes, i);
        if (i == 0 || compare_names(entry - 1, entry) != 0)
            g_array_append_vals(list, (RaExtremes[]){ra_extremes_empty(entry->name)}, 1);
        widen(&g_array_index(list, RaExtremes, list->len - 1), entry);
    }
    ra_extremes_store(merged, list);
}
