#include "launch/rounds/answer.h"

#include "base/json/members.h"
#include "formats/merge/quantity.h"
#include "formats/record/record.h"
#include "readers/load.h"
#include "record/names/infer_kind.h"
#include "record/naming.h"

#include <string.h>

static bool copy_quantity(RaRun *launch, const RaQuantity *from, const char *name, GError **error)
{
    g_auto(GStrv) path = g_strdupv((char **)from->key.path);
    char **last = &path[g_strv_length(path) - 1];
    g_autofree char *key = *last;
    *last = g_strconcat(key, name + strlen(from->base_name), NULL);
    RaQuantity *quantity = ra_run_quantity(launch, NULL, (const char *const *)path, error);
    if (!quantity)
        return false;
    if (quantity->launches)
        return ra_fail(error, "two results are both named \"%s\"", name);
    if (!ra_quantity_is_finite(from))
        return ra_fail(error, "%s is not a finite number", name);

    /* What it is must not depend on the names that a row or an arm adds to its own. */
    RaQuantityInfo info = ra_infer_info(from->key.path, from->info);
    RaQuantity described = *from;
    described.info.kind = info.kind;
    if (info.better != ra_kind_traits(info.kind)->better)
        described.info.better = info.better;
    described.origin = NULL;
    if (ra_quantity_launch_count(from) != 1)
        described.launches = NULL;
    ra_merge_first(launch, quantity, &described, from);
    if (quantity->launches) {
        g_array_index(quantity->launches, RaLaunch, 0).round = 0;
        return true;
    }
    /* Repeats inside one launch are its samples. */
    g_autoptr(GArray) values = ra_quantity_launch_values(from);
    RaLaunch *only =
        ra_quantity_add_launch(quantity, 0, &g_array_index(values, double, 0), values->len);
    if (values->len == 1)
        only->within = from->within;
    return true;
}

static bool absorb(RaRun *launch, const RaRun *part, GError **error)
{
    if (part->failures->len > 0) {
        RaFailure failure = g_array_index(part->failures, RaFailure, 0);
        return ra_fail(error, "%s%s%s", failure.measurement ? failure.measurement : "",
                       failure.measurement ? ": " : "", failure.reason);
    }
    if (ra_run_has_failed_status(part))
        return ra_fail(error, "its results have the status \"%s\"", part->status);
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&part, 1);
    for (guint i = 0; i < part->quantities->len; i++) {
        g_autofree char *name =
            ra_key_name(&((const RaQuantity *)part->quantities->pdata[i])->key, naming);
        if (!copy_quantity(launch, part->quantities->pdata[i], name, error))
            return false;
    }
    for (GTreeNode *node = g_tree_node_first(part->context); node; node = g_tree_node_next(node))
        ra_run_set_field(launch, *(RaField *)g_tree_node_value(node));
    return true;
}

static bool absorb_files(const RaPlan *plan, const GPtrArray *files, GPtrArray *keys, RaRun *launch,
                         GError **error)
{
    if (files->len == 0)
        return true;
    g_auto(GStrv) paths = g_new0(char *, files->len + 1);
    for (guint i = 0; i < files->len; i++) {
        paths[i] = ra_plan_resolve(plan, files->pdata[i]);
        /* Reading a pipe could take for ever. */
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return ra_fail(error, "%s: no results were written there", paths[i]);
    }
    g_ptr_array_add(keys, NULL);
    const RaReadOptions options = {.keys = keys->len > 1 ? (char **)keys->pdata : NULL};
    g_autoptr(RaRun) part = ra_run_load_all((const char *const *)paths, &options, error);
    return part && absorb(launch, part, error);
}

static RaRun *read_own_record(const cJSON *answer, GError **error)
{
    static const char *const not_context[] = {"files", "keys", "error", "retry", "protocol"};
    g_autoptr(cJSON) record = cJSON_Duplicate(answer, true);
    for (size_t i = 0; i < G_N_ELEMENTS(not_context); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(record, not_context[i]);
    /* As a round, in which a list of numbers is kept as samples. */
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

RaReply ra_answer_read(const RaPlan *plan, const cJSON *answer, RaRun **result, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(RaRun) own = ra_json_read_words(answer, "files", files, error) &&
                                   ra_json_read_words(answer, "keys", keys, error)
                               ? read_own_record(answer, error)
                               : NULL;
    if (!own) {
        ra_fail_at(error, "the plugin's answer is unreadable");
        return RA_REPLY_SHAKY;
    }
    g_autoptr(RaRun) launch = ra_run_new();
    launch->round_count = 1;
    if (!absorb_files(plan, files, keys, launch, error) || !absorb(launch, own, error) ||
        !ra_run_finish(launch, error))
        return RA_REPLY_FAILED;
    if (launch->quantities->len == 0) {
        ra_fail(error, "it gave no results");
        return RA_REPLY_FAILED;
    }
    *result = g_steal_pointer(&launch);
    return RA_REPLY_GIVEN;
}

bool ra_launches_check_alike(const RaRun *first, const RaRun *later, GError **error)
{
    for (GTreeNode *node = g_tree_node_first(later->context); node; node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        const RaField *earlier = ra_run_field(first, field->key);
        RaRole role = ra_context_role(field->key);
        if (earlier && (role == RA_ROLE_WORKLOAD || role == RA_ROLE_MODEL) &&
            !g_str_equal(earlier->value, field->value))
            return ra_fail(error, "it measured something else: %s is %s, and was %s", field->key,
                           field->value, earlier->value);
    }
    return true;
}
