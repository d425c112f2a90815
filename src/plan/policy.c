#include "plan/policy.h"

#include "base/instant.h"
#include "base/json/print.h"
#include "base/text.h"
#include "policy/freeze.h"

static char *read_source(const RaPlan *plan, const cJSON *policy, GError **error)
{
    if (cJSON_IsString(policy)) {
        g_autofree char *path = ra_plan_resolve(plan, policy->valuestring);
        return ra_text_read(path, NULL, error);
    }
    if (policy && !cJSON_IsObject(policy)) {
        ra_json_expected(policy, "a path or an object", error);
        return NULL;
    }
    g_autoptr(RaPolicy) usual = ra_policy_default();
    GString *text = g_string_new(NULL);
    ra_json_print(text, policy ? policy : usual->document, 0);
    return g_string_free(text, FALSE);
}

static bool adjust(RaPolicy *policy, const cJSON *tolerance, GError **error)
{
    if (policy->seal == RA_SEAL_BROKEN)
        return ra_fail(error, "it was edited after it was frozen. Freeze it again");
    if (!tolerance)
        return true;
    if (policy->seal != RA_SEAL_NONE)
        return ra_fail(error, "it is frozen, so a tolerance cannot change it");
    g_autofree char *json = ra_json_canonical(tolerance);
    return ra_policy_set_tolerance(
               policy, cJSON_IsString(tolerance) ? tolerance->valuestring : json, error) ||
           ra_fail_at(error, "tolerance");
}

char *ra_plan_policy(const RaPlan *plan, char **identity, GError **error)
{
    const cJSON *source = ra_json_get(plan->document, "policy");
    const cJSON *tolerance = ra_json_get(plan->document, "tolerance");
    g_autofree char *text = read_source(plan, source, error);
    g_autoptr(RaPolicy) policy = text ? ra_policy_parse(text, error) : NULL;
    if (!policy || !adjust(policy, tolerance, error)) {
        ra_fail_at(error, "%s", cJSON_IsString(source) ? source->valuestring : "policy");
        return NULL;
    }
    *identity = g_strdup(policy->sha256);
    if (cJSON_IsString(source) && !tolerance)
        return g_steal_pointer(&text);
    g_autofree char *now = ra_instant_now();
    GString *frozen = g_string_new(NULL);
    ra_policy_freeze(policy, NULL, now, frozen);
    return g_string_free(frozen, FALSE);
}
