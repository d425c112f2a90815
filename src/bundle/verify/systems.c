#include "bundle/verify/systems.h"

#include "base/json/print.h"
#include "bundle/bundle.h"
#include "bundle/verify/rows.h"

#include <math.h>

static void add_mismatch(GPtrArray *mismatches, const char *place, const char *cause)
{
    g_ptr_array_add(mismatches, g_strdup_printf(RA_BUNDLE_COMPARISON ": %s: %s", place, cause));
}

static bool agrees(const cJSON *published, const cJSON *recomputed)
{
    const double rounding = 1e-9; /* of a mean that is added up in another order */
    if (cJSON_IsNumber(published) && cJSON_IsNumber(recomputed))
        return fabs(published->valuedouble - recomputed->valuedouble) <=
               rounding * fabs(recomputed->valuedouble);
    return cJSON_Compare(published, recomputed, true);
}

/* Takes ownership of `recomputed`. */
static void check_member(const cJSON *object, const char *key, cJSON *recomputed, const char *place,
                         GPtrArray *mismatches)
{
    const cJSON *published = ra_json_get(object, key);
    g_autoptr(cJSON) null = cJSON_CreateNull();
    if (!agrees(published ? published : null, recomputed)) {
        g_autofree char *old_text = ra_json_canonical(published ? published : null);
        g_autofree char *new_text = ra_json_canonical(recomputed);
        g_autofree char *full = g_strconcat(RA_BUNDLE_COMPARISON ": ", place, key, NULL);
        g_ptr_array_add(mismatches, ra_describe_difference(full, old_text, new_text));
    }
    cJSON_Delete(recomputed);
}

/* Maps the text under `key` to its entry of `list`. The caller takes out those that it expects, and
 * passes the rest to report_invented(). */
static GHashTable *index_entries(const cJSON *list, const char *key, const char *place,
                                 GPtrArray *mismatches)
{
    GHashTable *entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *entry = cJSON_IsArray(list) ? list->child : NULL; entry; entry = entry->next) {
        const char *name = ra_json_get_string(entry, key);
        if (!name || !g_hash_table_insert(entries, (char *)name, entry))
            add_mismatch(mismatches, place, "an entry has no name, or is listed twice");
    }
    return entries;
}

static const cJSON *take_entry(GHashTable *entries, const char *name)
{
    const cJSON *entry = g_hash_table_lookup(entries, name);
    g_hash_table_remove(entries, name);
    return entry;
}

static void report_invented(GHashTable *entries, const char *place, GPtrArray *mismatches)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(entries), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *cause = g_strconcat(name->data, " is not in the records", NULL);
        add_mismatch(mismatches, place, cause);
    }
}

/* Checks the "cells" of `quantity`, or the "systems" if it is NULL. */
static void check_each_system(const RaComparison *comparison, const RaComparedQuantity *quantity,
                              const cJSON *list, GPtrArray *mismatches)
{
    const char *place = quantity ? quantity->name : "systems";
    g_autoptr(GHashTable) entries =
        index_entries(list, quantity ? "system" : "name", place, mismatches);
    for (guint i = 0; i < comparison->system_count; i++) {
        const RaSystem *system = &comparison->systems[i];
        const cJSON *entry = take_entry(entries, system->name);
        g_autofree char *inner = g_strconcat(place, ": ", system->name, ": ", NULL);
        g_autofree char *cause = g_strconcat(system->name, " is missing", NULL);
        double value = quantity ? quantity->results[i].value : NAN;
        if (!entry)
            add_mismatch(mismatches, place, cause);
        else if (quantity)
            check_member(entry, "value",
                         isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull(), inner,
                         mismatches);
        else
            check_member(entry, "meets_requirements", cJSON_CreateBool(system->meets_requirements),
                         inner, mismatches);
    }
    report_invented(entries, place, mismatches);
}

static cJSON *name_of(const RaSystem *system)
{
    return system ? cJSON_CreateString(system->name) : cJSON_CreateNull();
}

void ra_check_published_comparison(const RaComparison *comparison, const char *json,
                                   GPtrArray *mismatches)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) root = ra_json_parse(json, RA_FIRST_LINE, &cause);
    if (!root) {
        g_ptr_array_add(mismatches, g_strconcat(RA_BUNDLE_COMPARISON ": ", cause->message, NULL));
        return;
    }
    check_member(root, "baseline", name_of(&comparison->systems[comparison->baseline]), "",
                 mismatches);
    check_member(root, "choice", name_of(comparison->choice), "", mismatches);
    check_each_system(comparison, NULL, ra_json_get(root, "systems"), mismatches);
    g_autoptr(GHashTable) entries =
        index_entries(ra_json_get(root, "quantities"), "name", "quantities", mismatches);
    for (guint i = 0; i < comparison->quantities->len; i++) {
        const RaComparedQuantity *quantity = comparison->quantities->pdata[i];
        const cJSON *entry = take_entry(entries, quantity->name);
        if (entry)
            check_each_system(comparison, quantity, ra_json_get(entry, "cells"), mismatches);
        else if (quantity->aligned) /* the other version may not have made this summary */
            add_mismatch(mismatches, quantity->name, "is missing");
    }
    report_invented(entries, "quantities", mismatches);
}
