#include "formats/fields.h"

#include "base/instant.h"
#include "base/json/print.h"
#include "base/text.h"

RaField ra_field_from_json(RaRun *run, const char *key, const cJSON *node)
{
    g_autofree char *json = cJSON_IsString(node) ? NULL : ra_json_canonical(node);
    return (RaField){ra_run_keep(run, key), ra_run_keep(run, json ? json : node->valuestring),
                     json != NULL};
}

bool ra_fields_add(RaRun *run, const char *key, const cJSON *node, GError **error)
{
    if (!ra_run_check_name(key, error))
        return false;
    if (!node || cJSON_IsNull(node) || (cJSON_IsString(node) && !*node->valuestring))
        return true;
    if (!cJSON_IsObject(node)) {
        ra_run_set_field(run, ra_field_from_json(run, key, node));
        return true;
    }
    g_autoptr(GPtrArray) members = ra_json_sorted_members(node);
    for (guint i = 0; i < members->len; i++) {
        const cJSON *member = members->pdata[i];
        g_autofree char *member_key = g_strconcat(key, ".", member->string, NULL);
        if (!ra_fields_add(run, member_key, member, error))
            return false;
    }
    return true;
}

bool ra_fields_is_section(const cJSON *member)
{
    static const char *const always[] = {"config",   "args", "env",  "environment",
                                         "metadata", "meta", "logs", NULL};
    static const char *const as_objects[] = {
        "params",   "parameters",    "hyperparameters", "flags",        "options",
        "sampling", "configuration", "system",          "machine_info", NULL};
    const char *key = member->string;
    return g_strv_contains(ra_context_sections, key) || g_strv_contains(always, key) ||
           (cJSON_IsObject(member) &&
            (ra_text_is_any(key, as_objects) || g_str_has_suffix(key, "_config") ||
             g_str_has_suffix(key, "_args") || g_str_has_suffix(key, "_params")));
}

const char *ra_fields_start_time(const cJSON *object)
{
    static const char *const keys[] = {"started_at", "start_time", "timestamp", "datetime",
                                       "created_at", "when",       "time",      "date"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = ra_json_get_string(object, keys[i]);
        if (text && ra_instant_is_date(text))
            return text;
    }
    return NULL;
}
