#include "launch/rounds/answer.h"

#include "base/json/members.h"
#include "base/os/folder.h"
#include "formats/merge/quantity.h"
#include "formats/record/record.h"
#include "launch/journal/by_name.h"
#include "readers/load.h"
#include "record/editing/add_answers.h"
#include "record/names/infer_kind.h"

#include <math.h>

static bool fail_with(RaFailure failure, GError **error)
{
    return ra_fail(error, "%s%s%s", failure.measurement ? failure.measurement : "",
                   failure.measurement ? ": " : "", failure.reason);
}

/* Fails with the first failure or failed status. With `allows_shares`, failures of only some
 * requests or items are left for the policy to judge. */
static bool check_no_failure(const RaRun *run, bool allows_shares, GError **error)
{
    for (guint i = 0; i < run->failures->len; i++) {
        RaFailure failure = g_array_index(run->failures, RaFailure, i);
        if (!allows_shares || failure.attempted == 0)
            return fail_with(failure, error);
    }
    return !ra_run_has_failed_status(run) ||
           ra_fail(error, "the results have the status \"%s\"", run->status);
}

/* The protocol makes it a failed launch if the plugin's own answer reports a failure or has a
 * result that is not finite. What its files report is left to the verdict, as for any file. */
static bool check_inline_results(const RaRun *run, GError **error)
{
    if (!check_no_failure(run, true, error))
        return false;
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        if (!ra_quantity_is_finite(quantity))
            return ra_fail(error, "%s is not a finite number", quantity->base_name);
    }
    return true;
}

static bool add_inline_results(RaRun *launch, const RaRun *part, GError **error)
{
    for (guint i = 0; i < part->quantities->len; i++) {
        const RaQuantity *from = part->quantities->pdata[i];
        RaKey key = from->key;
        if (key.row)
            key.row = ra_run_row(launch, key.row->table, key.row->fields, key.row->field_count);
        if (ra_run_find(launch, key.row, from->base_name))
            return ra_fail(error, "two results are both named \"%s\"", from->base_name);
        RaQuantity *quantity = ra_run_quantity_for_key(launch, &key, error);
        if (!quantity)
            return false;
        ra_merge_copy(launch, quantity, from, from);
    }
    for (guint i = 0; i < part->answers->len; i++)
        ra_run_copy_answer(launch, &g_array_index(part->answers, RaAnswer, i));
    for (GTreeNode *node = g_tree_node_first(part->context); node; node = g_tree_node_next(node))
        ra_run_set_field(launch, *(RaField *)g_tree_node_value(node));
    for (guint i = 0; i < part->failures->len; i++)
        ra_run_add_failure(launch, g_array_index(part->failures, RaFailure, i));
    if (part->status && !ra_run_has_failed_status(launch) &&
        (!launch->status || g_ascii_strcasecmp(part->status, "partial") == 0))
        launch->status = ra_run_intern(launch, part->status);
    return ra_run_finish(launch, error);
}

/* A NULL-terminated copy of `words`, or NULL if there are none. It borrows the strings. */
static char **list_or_null(const GPtrArray *words)
{
    char **list = words->len > 0 ? g_new0(char *, words->len + 1) : NULL;
    for (guint i = 0; i < words->len; i++)
        list[i] = words->pdata[i];
    return list;
}

static RaRun *read_files(const RaStudy *study, const RaTask *task, const GPtrArray *files,
                         const GPtrArray *own_keys, GError **error)
{
    if (files->len == 0)
        return ra_run_new();
    const RaPlan *plan = study->plan;
    bool has_folder = false;
    g_auto(GStrv) paths = g_new0(char *, files->len + 1);
    for (guint i = 0; i < files->len; i++) {
        paths[i] = ra_path_resolve(task->folder, files->pdata[i]);
        /* Refuse pipes and devices, since reading one could block forever. */
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)) {
            ra_fail(error, "%s: the launch did not write this results file", paths[i]);
            return NULL;
        }
        has_folder |= g_file_test(paths[i], G_FILE_TEST_IS_DIR);
    }
    g_autofree char **keys = list_or_null(own_keys->len > 0 ? own_keys : plan->keys);
    /* The policy chooses among the files of a folder. Other measurements may write one file. */
    g_autofree char **include = has_folder ? list_or_null(study->policy->include) : NULL;
    g_autofree char **exclude = has_folder ? list_or_null(study->policy->exclude) : NULL;
    const RaReadOptions options = {.encoding = plan->encoding,
                                   .decimal_mark = plan->decimal_mark,
                                   .keys = keys,
                                   .include = include,
                                   .exclude = exclude,
                                   .fields = has_folder ? study->policy->fields : NULL};
    return ra_run_load_all((const char *const *)paths, &options, error);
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

/* Stores the kind and direction that each result has in its file, before the record adds a row, a
 * model or a measurement to its name. */
static void store_inferred_info(RaRun *launch)
{
    for (guint i = 0; i < launch->quantities->len; i++) {
        RaQuantity *quantity = launch->quantities->pdata[i];
        RaClass stated = quantity->info.expected;
        quantity->info = ra_infer_info(quantity->key.path, quantity->info);
        quantity->info.expected = stated;
    }
}

RaCallStatus ra_answer_read(const RaStudy *study, const RaTask *task, const cJSON *answer,
                            RaRun **result, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(RaRun) inline_results = ra_json_read_words(answer, "files", files, error) &&
                                              ra_json_read_words(answer, "keys", keys, error)
                                          ? read_inline_results(answer, error)
                                          : NULL;
    if (!inline_results) {
        ra_fail_at(error, "the plugin's answer is unreadable");
        return RA_CALL_CRASHED;
    }
    g_autoptr(RaRun) launch = read_files(study, task, files, keys, error);
    if (!launch || !check_inline_results(inline_results, error) ||
        !add_inline_results(launch, inline_results, error))
        return RA_CALL_FAILED;
    if (!ra_run_has_results(launch)) {
        if (check_no_failure(launch, false, error))
            ra_fail(error, "the plugin returned no results");
        return RA_CALL_FAILED;
    }
    store_inferred_info(launch);
    /* The study has its own name, times and policy. */
    launch->id = launch->started_at = launch->finished_at = NULL;
    launch->pairing = launch->policy_sha256 = NULL;
    *result = g_steal_pointer(&launch);
    return RA_CALL_OK;
}

/* NaN if the score does not list all its items. BFCL lists only those that failed. */
static double listed_count(const RaQuantity *score)
{
    return !score->items || score->items->len == score->total - score->passed
               ? NAN
               : (double)score->items->len;
}

/* A comparison with NaN is false. */
static bool has_other_item_count(const RaQuantity *later, const RaQuantity *first)
{
    return first && (fabs(later->total - first->total) > 0 ||
                     fabs(listed_count(later) - listed_count(first)) > 0);
}

static bool has_other_unit(const RaQuantity *later, const RaQuantity *first)
{
    return first && later->info.unit && first->info.unit &&
           !g_str_equal(later->info.unit, first->info.unit);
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
    /* A load test that runs for a fixed time may have any number of answers beside its results. */
    if (first->answers->len != later->answers->len && first->quantities->len == 0)
        return ra_fail(error,
                       "the number of answers changed between launches: now %u, previously %u",
                       later->answers->len, first->answers->len);
    const RaQuantity *changed = ra_results_find_pair(later, first, has_other_item_count);
    if (changed)
        return ra_fail(error, "the number of items of %s changed between launches",
                       changed->base_name);
    changed = ra_results_find_pair(later, first, has_other_unit);
    return !changed ||
           ra_fail(error, "the unit of %s changed between launches", changed->base_name);
}
