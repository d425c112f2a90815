#include "plan/arms.h"

#include "base/json/members.h"
#include "base/json/print.h"
#include "base/secrets/names.h"
#include "plan/names.h"

#include <string.h>

/* An axis is an object in the same form as the result, and the result is the product of the axes.
 */

enum {
    MAX_NAME_LENGTH = 160, /* it is a part of file names */
    MAX_WORD_LENGTH = 16,  /* a longer value makes a poor name, and may be a key */
};

/* The members of an arm in which two axes may each set their own keys, and how deep those lie. */
static int depth_of(const char *key)
{
    return g_str_equal(key, "settings") || g_str_equal(key, "context") ? 2
                                                                       : g_str_equal(key, "env");
}

/* `depth` is -1 for a whole arm. */
static bool merge(cJSON *into, const cJSON *from, int depth, GError **error)
{
    for (const cJSON *node = from->child; node; node = node->next) {
        cJSON *present = cJSON_GetObjectItemCaseSensitive(into, node->string);
        int inner = depth < 0 ? depth_of(node->string) : depth - 1;
        if (!present)
            cJSON_AddItemToObject(into, node->string, cJSON_Duplicate(node, true));
        else if (inner == 0 || !cJSON_IsObject(present) || !cJSON_IsObject(node))
            return ra_fail(error, "\"%s\" varies in two places. Keep one of them", node->string);
        else if (!merge(present, node, inner, error))
            return false;
    }
    return true;
}

/* Replaces *arms, which is NULL before the first axis, by its product with `axis`. */
static bool multiply(cJSON **arms, const cJSON *axis, GError **error)
{
    if ((*arms ? cJSON_GetArraySize(*arms) : 1) * (gint64)cJSON_GetArraySize(axis) >
        RA_PLAN_MAX_RUNS)
        return ra_fail(error, "there are more than %d arms. Split the plan", RA_PLAN_MAX_RUNS);
    if (!*arms) {
        *arms = cJSON_Duplicate(axis, true);
        return true;
    }
    g_autoptr(cJSON) factor = g_steal_pointer(arms);
    *arms = cJSON_CreateObject();
    for (const cJSON *left = factor->child; left; left = left->next) {
        for (const cJSON *right = axis->child; right; right = right->next) {
            g_autofree char *name = g_strconcat(left->string, ",", right->string, NULL);
            if (strlen(name) > MAX_NAME_LENGTH)
                return ra_fail(error, "the name \"%s\" is too long. Shorten its parts", name);
            cJSON *arm = cJSON_Duplicate(left, true);
            cJSON_AddItemToObject(*arms, name, arm);
            if (!merge(arm, right, -1, error))
                return false;
        }
    }
    return true;
}

/* {"a": {"b": value}} for the keys a and b. */
static cJSON *nest(const char *const *keys, const cJSON *value)
{
    if (!*keys)
        return cJSON_Duplicate(value, true);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, *keys, nest(keys + 1, value));
    return object;
}

static char *name_of_model(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".gguf"))
        *strrchr(name, '.') = '\0';
    return name;
}

/* The name of a value in a list, such as "threads=4"; or NULL. Secrets are not hidden in names, so
 * nothing that may be one gets a name. `keys` says where the value goes in an arm. */
static char *name_of_value(const char *const *keys, const cJSON *value)
{
    const char *key = keys[g_strv_length((char **)keys) - 1];
    g_autofree char *text = ra_json_as_text(value);
    if (!keys[1]) {
        g_autofree char *name = g_str_equal(key, "model")
                                    ? name_of_model(text)
                                    : g_strdelimit(g_steal_pointer(&text), "/", '-');
        return ra_plan_check_name(name, NULL) ? g_steal_pointer(&name) : NULL;
    }
    bool may_be_secret = g_str_equal(keys[0], "env") ? ra_variable_name_is_secret(key)
                                                     : ra_field_may_be_secret(key, text);
    return may_be_secret || strlen(text) > MAX_WORD_LENGTH || !ra_plan_check_name(key, NULL) ||
                   !ra_plan_check_name(text, NULL)
               ? NULL
               : g_strconcat(key, "=", text, NULL);
}

static bool add_values(cJSON **arms, const char *const *keys, const cJSON *values, GError **error)
{
    if (!(cJSON_IsArray(values) && values->child) &&
        !ra_plan_check_member_names(values, "a list of values, or an object that names each",
                                    error))
        return false;
    g_autoptr(cJSON) axis = cJSON_CreateObject();
    int count = 0;
    for (const cJSON *value = values->child; value && count++ <= RA_PLAN_MAX_RUNS;
         value = value->next) {
        g_autofree char *name =
            cJSON_IsArray(values) ? name_of_value(keys, value) : g_strdup(value->string);
        if (!name || ra_json_get(axis, name))
            return ra_fail(error,
                           "value %d gives its arm no name of its own. Replace the list with an "
                           "object that names each value, such as {\"small\": ..., \"large\": ...}",
                           count);
        cJSON_AddItemToObject(axis, name, nest(keys, value));
    }
    return multiply(arms, axis, error);
}

/* The grid has the form of an arm, with several values in place of each value. `keys` has the
 * `count` keys that lead to `node`. */
static bool add_grid(cJSON **arms, const cJSON *node, const char **keys, int count, GError **error)
{
    if (count > 0 && count > depth_of(keys[0])) {
        keys[count] = NULL;
        return add_values(arms, keys, node, error);
    }
    if (!cJSON_IsObject(node))
        return ra_json_expected(node, "an object", error);
    for (const cJSON *member = node->child; member; member = member->next) {
        keys[count] = member->string;
        if (!add_grid(arms, member, keys, count + 1, error))
            return ra_fail_at(error, "%s", member->string);
    }
    return true;
}

static bool add_listed(cJSON **arms, const cJSON *listed, GError **error)
{
    if (!ra_plan_check_member_names(listed, "an object of arms by name", error))
        return false;
    for (const cJSON *arm = listed->child; arm; arm = arm->next) {
        if (!cJSON_IsObject(arm)) {
            ra_json_expected(arm, "an object, such as {\"model\": \"small.gguf\"}", error);
            return ra_fail_at(error, "%s", arm->string);
        }
    }
    return multiply(arms, listed, error);
}

cJSON *ra_plan_expand_arms(const cJSON *document, GError **error)
{
    static const char *const grid_keys[] = {"model", "path", "env", "settings", NULL};
    const cJSON *model = ra_json_get(document, "model");
    const cJSON *listed = ra_json_get(ra_json_get(document, "compare"), "arms");
    const cJSON *grid = ra_json_get(ra_json_get(document, "compare"), "grid");
    const char *keys[4] = {"model"};
    g_autoptr(cJSON) arms = NULL;
    if (cJSON_IsObject(model) && !add_values(&arms, keys, model, error))
        ra_fail_at(error, "model");
    else if (listed && !add_listed(&arms, listed, error))
        ra_fail_at(error, "compare: arms");
    else if (grid && !(ra_json_check_keys(grid, grid_keys, NULL, error) &&
                       add_grid(&arms, grid, keys, 0, error)))
        ra_fail_at(error, "compare: grid");
    else if (cJSON_GetArraySize(arms) < 2)
        ra_fail(error, "compare: there must be two or more arms. Give \"arms\", a \"grid\", or a "
                       "\"model\" with a path for each arm");
    else
        return g_steal_pointer(&arms);
    return NULL;
}
