#include "launch/rounds/answer.h"

#include "base/json/members.h"
#include "formats/merge/quantity.h"
#include "formats/record/record.h"
#include "readers/load.h"
#include "record/names/infer_kind.h"
#include "record/naming.h"

/* Journals store a launch without table rows or arms, so both become part of the last key of the
 * path, as in tg128_tps[n_depth=4096]. The caller frees the path. */
static char **flatten_key(const RaKey *key, const RaNaming *naming)
{
    char **path = g_strdupv((char **)key->path);
    guint last = g_strv_length(path) - 1;
    g_free(path[last]);
    path[last] =
        ra_key_name(&(RaKey){.path = key->path + last, .row = key->row, .arm = key->arm}, naming);
    return path;
}

static bool copy_quantity(RaRun *launch, const RaQuantity *from, const RaNaming *naming,
                          GError **error)
{
    g_autofree char *name = ra_key_name(&from->key, naming);
    g_auto(GStrv) path = flatten_key(&from->key, naming);
    RaQuantity *quantity = ra_run_quantity(launch, NULL, (const char *const *)path, error);
    if (!quantity)
        return false;
    if (quantity->launches)
        return ra_fail(error, "two results are both named \"%s\"", name);
    if (!ra_quantity_is_finite(from))
        return ra_fail(error, "%s is not a finite number", name);

    /* Infer the kind now and store it, before a row or an arm adds words to the name. */
    RaQuantityInfo info = ra_infer_info(from->key.path, from->info);
    RaQuantity described = *from;
    described.info = info;
    described.info.expected = from->info.expected;
    described.origin = NULL;
    if (ra_quantity_launch_count(from) != 1)
        described.launches = NULL;
    ra_merge_copy(launch, quantity, &described, from);
    if (quantity->launches) {
        g_array_index(quantity->launches, RaLaunch, 0).round = 0;
        return true;
    }
    /* Values that were repeated within one launch become samples of that launch. */
    g_autoptr(GArray) values = ra_quantity_launch_values(from);
    RaLaunch *single_launch =
        ra_quantity_add_launch(quantity, 0, &g_array_index(values, double, 0), values->len);
    if (values->len == 1)
        single_launch->within = from->within;
    return true;
}

static bool merge_results(RaRun *launch, const RaRun *part, GError **error)
{
    if (part->failures->len > 0) {
        RaFailure failure = g_array_index(part->failures, RaFailure, 0);
        return ra_fail(error, "%s%s%s", failure.measurement ? failure.measurement : "",
                       failure.measurement ? ": " : "", failure.reason);
    }
    if (ra_run_has_failed_status(part))
        return ra_fail(error, "the results have the status \"%s\"", part->status);
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&part, 1);
    for (guint i = 0; i < part->quantities->len; i++)
        if (!copy_quantity(launch, part->quantities->pdata[i], naming, error))
            return false;
    for (GTreeNode *node = g_tree_node_first(part->context); node; node = g_tree_node_next(node))
        ra_run_set_field(launch, *(RaField *)g_tree_node_value(node));
    return true;
}

static bool merge_result_files(const RaPlan *plan, const GPtrArray *files, GPtrArray *keys,
                               RaRun *launch, GError **error)
{
    if (files->len == 0)
        return true;
    g_auto(GStrv) paths = g_new0(char *, files->len + 1);
    for (guint i = 0; i < files->len; i++) {
        paths[i] = ra_plan_resolve(plan, files->pdata[i]);
        /* Refuse pipes and devices, since reading one could block forever. */
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return ra_fail(error, "%s: the launch did not write this results file", paths[i]);
    }
    g_ptr_array_add(keys, NULL);
    const RaReadOptions options = {.keys = keys->len > 1 ? (char **)keys->pdata : NULL};
    g_autoptr(RaRun) part = ra_run_load_all((const char *const *)paths, &options, error);
    return part && merge_results(launch, part, error);
}

static RaRun *read_inline_results(const cJSON *answer, GError **error)
{
    static const char *const protocol_keys[] = {"files", "keys", "error", "retry", "protocol"};
    g_autoptr(cJSON) record = cJSON_Duplicate(answer, true);
    for (size_t i = 0; i < G_N_ELEMENTS(protocol_keys); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(record, protocol_keys[i]);
    /* Wrap the results in one round, because there a list of numbers is read as samples. */
    if (!ra_json_get(record, "rounds")) {
        cJSON *results = cJSON_DetachItemFromObjectCaseSensitive(record, "results");
        cJSON *round = cJSON_CreateObject();
        cJSON_AddItemToObject(round, "results", results ? results : cJSON_CreateObject());
        cJSON_AddItemToArray(cJSON_AddArrayToObject(record, "rounds"), round);
    } else if (!ra_json_get(record, "results")) {
        cJSON_AddObjectToObject(record, "results");
    }
    return ra_record_read(record, error);
}

RaCallStatus ra_answer_read(const RaPlan *plan, const cJSON *answer, RaRun **result, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(RaRun) inline_results = ra_json_read_words(answer, "files", files, error) &&
                                              ra_json_read_words(answer, "keys", keys, error)
                                          ? read_inline_results(answer, error)
                                          : NULL;
    if (!inline_results) {
        ra_fail_at(error, "the plugin's answer is unreadable");
        return RA_CALL_RETRYABLE;
    }
    g_autoptr(RaRun) launch = ra_run_new();
    launch->round_count = 1;
    if (!merge_result_files(plan, files, keys, launch, error) ||
        !merge_results(launch, inline_results, error) || !ra_run_finish(launch, error))
        return RA_CALL_FAILED;
    if (launch->quantities->len == 0) {
        ra_fail(error, "the plugin returned no results");
        return RA_CALL_FAILED;
    }
    *result = g_steal_pointer(&launch);
    return RA_CALL_OK;
}

bool ra_answer_check_same_workload(const RaRun *first, const RaRun *later, GError **error)
{
    for (GTreeNode *node = g_tree_node_first(later->context); node; node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        const RaField *earlier = ra_run_field(first, field->key);
        RaRole role = ra_context_role(field->key);
        if (earlier && (role == RA_ROLE_WORKLOAD || role == RA_ROLE_MODEL) &&
            !g_str_equal(earlier->value, field->value))
            return ra_fail(error, "%s changed between launches: now %s, previously %s", field->key,
                           field->value, earlier->value);
    }
    return true;
}
