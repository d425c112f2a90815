#include "formats/fields.h"

#include "base/instant.h"
#include "base/json/print.h"
#include "record/names/vocabulary.h"

RaField ra_field_from_json(RaRun *run, const char *key, const cJSON *node)
{
    g_autofree char *json = cJSON_IsString(node) ? NULL : ra_json_canonical(node);
    return (RaField){ra_run_intern(run, key), ra_run_intern(run, json ? json : node->valuestring),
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
    const char *key = member->string;
    return g_strv_contains(ra_context_sections, key) || ra_name_in(key, RA_NAMES_CONTEXT_SECTION) ||
           (cJSON_IsObject(member) && ra_name_in(key, RA_NAMES_CONTEXT_OBJECT));
}

const char *ra_fields_start_time(const cJSON *object)
{
    for (const char *const *key = ra_name_list_words(RA_NAMES_START_TIME); *key; key++) {
        const char *text = ra_json_get_string(object, *key);
        if (text && ra_instant_is_date(text))
            return text;
    }
    return NULL;
}
