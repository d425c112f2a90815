#include "plan/names.h"

#include "base/json/members.h"

#include <string.h>

enum { MAX_NAME_LENGTH = 64 };

bool ra_plan_check_name(const char *name, GError **error)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-");
    return (length > 0 && length <= MAX_NAME_LENGTH && !name[length]) ||
           ra_fail(error, "\"%s\" is not a valid name. Use up to %d letters, digits and . _ + -",
                   name, MAX_NAME_LENGTH);
}

bool ra_plan_check_member_names(const cJSON *object, const char *expected, GError **error)
{
    if (!cJSON_IsObject(object))
        return ra_json_expected(object, expected, error);
    for (const cJSON *member = object->child; member; member = member->next)
        if (!ra_plan_check_name(member->string, error))
            return false;
    return object->child || ra_fail(error, "expected at least one entry");
}

bool ra_plan_check_arm_exists(const RaPlan *plan, const char *arm, GError **error)
{
    const GArray *variants = ra_plan_run(plan, 0)->variants;
    for (guint i = 0; i < variants->len; i++)
        if (g_strcmp0(g_array_index(variants, RaModelVariant, i).arm, arm) == 0)
            return true;
    if (plan->kind == RA_PLAN_COMPARE)
        return ra_fail(error, "a comparison measures every arm, and its \"baseline\" is the "
                              "reference. Remove this key");
    return ra_fail(error, "no model has an arm \"%s\"", arm);
}
