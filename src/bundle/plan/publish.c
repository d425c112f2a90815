#include "bundle/plan/publish.h"

#include "base/json/print.h"
#include "base/os/folder.h"
#include "bundle/plan/list_inputs.h"
#include "launch/machine.h"
#include "plan/policy.h"
#include "plan/revisions.h"
#include "plan/strings.h"

#include <string.h>

static void make_relative(cJSON *node, G_GNUC_UNUSED RaStringRole role, void *folder)
{
    const char *path = node->valuestring;
    g_autofree char *within =
        g_path_is_absolute(path) && ra_path_exists(path) ? ra_path_within(folder, path) : NULL;
    g_autofree char *relative = within ? g_strconcat("./", within, NULL) : NULL;
    if (relative)
        ra_plan_set_string(node, relative);
}

/* Variables such as OMP_NUM_THREADS are a part of the experiment, wherever they were set. Those
 * that choose a GPU or name a file belong to the machine. */
static void add_inherited_variables(const RaStudy *study, cJSON *plan)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(cJSON) variables = ra_machine_variables(environment, NULL, NULL);
    for (const cJSON *node = variables->child; node; node = node->next) {
        if (ra_json_get(ra_json_get(study->plan->document, "env"), node->string) ||
            g_str_has_suffix(node->string, "_VISIBLE_DEVICES") || strchr(node->valuestring, '/'))
            continue;
        cJSON *env = cJSON_GetObjectItemCaseSensitive(plan, "env");
        cJSON_AddStringToObject(env ? env : cJSON_AddObjectToObject(plan, "env"), node->string,
                                node->valuestring);
    }
}

static cJSON *portable_plan(const RaStudy *study, bool has_revisions)
{
    cJSON *plan = cJSON_Duplicate(study->plan->document, true);
    ra_plan_remove_local_settings(plan);
    if (study->plan->scans) /* the source of a model is no input of a measurement */
        cJSON_ReplaceItemInObjectCaseSensitive(plan, "scan", cJSON_CreateTrue());
    for (guint side = 0; has_revisions && ra_gate_sides[side]; side++)
        cJSON_DeleteItemFromObjectCaseSensitive(ra_plan_side(plan, side), "folder");
    if (!ra_plan_has_own_folders(study->plan))
        ra_plan_visit_strings(plan, make_relative, study->plan->folder);
    add_inherited_variables(study, plan);
    return plan;
}

static void collect_lookalikes(cJSON *node, G_GNUC_UNUSED RaStringRole role, void *found)
{
    g_auto(GStrv) parts = g_regex_split_simple("(\\$\\{[^}]+\\}|\\b(?:user|host|secret)\\d+\\b)",
                                               node->valuestring, G_REGEX_RAW, 0);
    for (guint i = 0; parts[i]; i++)
        if (i % 2 == 1 && !g_ptr_array_find_with_equal_func(found, parts[i], g_str_equal, NULL))
            g_ptr_array_add(found, g_strdup(parts[i]));
}

/* What looked like a placeholder before anything was hidden, such as ${HOME}, is not one. */
static void hide(const RaStudy *study, RaPrivacy *privacy, cJSON *plan, cJSON *inputs)
{
    cJSON *const documents[] = {plan, inputs};
    cJSON *const launched[] = {plan, cJSON_GetObjectItemCaseSensitive(inputs, "revisions")};
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(launched) && launched[i]; i++)
        ra_plan_visit_strings(launched[i], collect_lookalikes, found);
    guint first_new = found->len;
    for (size_t i = 0; i < G_N_ELEMENTS(documents); i++) {
        ra_secrets_hide_in_json(study->secrets, documents[i]);
        if (privacy)
            ra_privacy_hide(privacy, documents[i]);
        if (launched[i])
            ra_plan_visit_strings(launched[i], collect_lookalikes, found);
    }
    if (found->len > first_new)
        cJSON_AddItemToObject(inputs, "placeholders",
                              cJSON_CreateStringArray((const char *const *)found->pdata + first_new,
                                                      (int)(found->len - first_new)));
}

RaPublishedPlan *ra_publish_plan(const RaStudy *study, const RaPublishedRevisions *revisions,
                                 RaPrivacy *privacy, GError **error)
{
    cJSON *plan = portable_plan(study, revisions);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    cJSON *inputs = cJSON_CreateObject();
    cJSON_AddStringToObject(inputs, "schema", RA_INPUTS_SCHEMA);
    if (revisions)
        cJSON_AddItemToObject(inputs, "revisions", ra_published_revisions_to_json(revisions));
    cJSON_AddItemToObject(inputs, "inputs", ra_list_inputs(study, plan, privacy, warnings));
    hide(study, privacy, plan, inputs);
    RaPublishedPlan *published = ra_published_plan_new(plan, inputs, error);
    if (published)
        g_ptr_array_extend_and_steal(published->warnings, g_steal_pointer(&warnings));
    return published;
}
