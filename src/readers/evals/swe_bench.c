/* Reads the report of a run of SWE-bench's harness. */
#include "formats/format.h"
#include "readers/common/field_map.h"
#include "readers/common/item_scores.h"
#include "readers/common/measure.h"

#include <math.h>

static const RaMapping counts[] = {
    {"total_instances", "details.total_instances"},
    {"submitted_instances", "details.submitted_instances"},
    {"resolved_instances", "details.resolved_instances"},
    {"empty_patch_instances", "details.empty_patch_instances"},
    {"error_instances", "details.error_instances"},
    {0},
};

/* A new set of the ids in the lists with these keys. */
static GHashTable *ids_in(const cJSON *report, const char *const *keys)
{
    GHashTable *ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *keys; keys++)
        for (const cJSON *id = ra_json_first(ra_json_get(report, *keys)); id; id = id->next)
            if (cJSON_IsString(id) && *id->valuestring)
                g_hash_table_add(ids, id->valuestring);
    return ids;
}

static double count_of(const cJSON *report, const char *key)
{
    return fmax(ra_json_get_number(report, key), 0);
}

/* An instance that could not be graded counts as unresolved, as it does on the leaderboard. */
static void read_failures(const cJSON *report, double attempted, RaRun *run)
{
    g_autoptr(GHashTable) ids = ids_in(report, RA_PATH("error_ids", "infra_failure_ids"));
    double failed = fmax(g_hash_table_size(ids), count_of(report, "error_instances") +
                                                     count_of(report, "failed_instances") +
                                                     count_of(report, "pending_instances"));
    if (failed > 0)
        ra_measure_add_failed_share(run, NULL, failed, attempted,
                                    "%g of %g instances could not be graded", failed, attempted);
}

static bool read_report(RaSource *source, RaRun *run, GError **error)
{
    const cJSON *report = ra_source_document(source);
    const RaQuantityInfo info = {.kind = RA_KIND_SCORE, .better = RA_BETTER_HIGHER};
    RaQuantity *score = ra_measure_quantity(run, NULL, RA_PATH("resolved"), info, error);
    if (!score)
        return false;
    /* submitted_ids has every prediction, also those that --instance_ids left out of the run. */
    g_autoptr(GHashTable) ids =
        ids_in(report, RA_PATH("resolved_ids", "unresolved_ids", "error_ids", "empty_patch_ids"));
    g_autoptr(GHashTable) resolved = ids_in(report, RA_PATH("resolved_ids"));
    double passed = ra_json_get_number(report, "resolved_instances");
    double total = fmin(ra_json_get_number(report, "submitted_instances"),
                        ra_json_get_number(report, "total_instances"));
    g_autoptr(GHashTable) submitted = ids_in(report, RA_PATH("submitted_ids"));
    GHashTable *items = g_hash_table_size(submitted) == total ? submitted : ids;
    bool has_items = passed == g_hash_table_size(resolved) && g_hash_table_size(items) > 0 &&
                     !(g_hash_table_size(items) < total);
    total = has_items ? g_hash_table_size(items) : total;
    read_failures(report, total, run);

    g_autoptr(RaItemScores) scores = ra_item_scores_new(run);
    g_autoptr(GList) all = has_items ? g_hash_table_get_keys(items) : NULL;
    for (const GList *id = all; id; id = id->next)
        ra_item_scores_add_answer(
            scores, score,
            (RaItem){.id = id->data, .outcome = g_hash_table_contains(resolved, id->data)});
    ra_item_scores_finish(scores);
    if (!has_items)
        ra_measure_set_counts(score, passed, total);

    g_autoptr(RaFieldMap) context = ra_field_map_new(run);
    ra_field_map_set_from_record(context, "", counts, report);
    g_autoptr(cJSON) size = cJSON_CreateNumber(total);
    ra_field_map_set(context, "workload.", "instances", size);
    ra_field_map_to_context(context);
    return ra_measure_added_metrics(run, NULL, report, "*_instances schema_version", error);
}

static bool recognises(const RaSource *source)
{
    const cJSON *report = ra_source_document(source);
    return ra_has_members(report, RA_PATH("resolved_instances", "total_instances")) &&
           (ra_json_get(report, "submitted_instances") || ra_json_get(report, "resolved_ids"));
}

const RaFormat ra_format_swe_bench = {"SWE-bench", recognises, read_report};
