/* Checks where the runs and the policy came from, before any value is compared. */
#include "judge/checks/checks.h"

#include "judge/checks/launched/seals.h"

#include <string.h>

static bool has_suspect_model(const RaRun *run)
{
    for (GTreeNode *node = g_tree_lower_bound(run->context, RA_SCAN_KEY ".");
         node && g_str_has_prefix(g_tree_node_key(node), RA_SCAN_KEY ".");
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (g_str_has_suffix(field->key, ".decision") && g_str_equal(field->value, "suspect"))
            return true;
    }
    return false;
}

static void report_failures(RaVerdict *verdict, guint index)
{
    const RaRun *run = verdict->runs[index];
    RaArg label = ra_run_arg(verdict, index);
    for (guint i = 0; i < run->failures->len; i++) {
        RaFailure failure = g_array_index(run->failures, RaFailure, i);
        if (failure.attempted > 0)
            continue; /* see ra_check_failed_requests() */
        bool needs_full_stop = failure.log || !g_str_has_suffix(failure.reason, ".");
        ra_verdict_add_finding(verdict, RA_FINDING_RECORDED_FAILURE, NULL,
                               RA_ARGS(label, ra_arg_text("measurement", failure.measurement),
                                       ra_arg_text("reason", failure.reason),
                                       ra_arg_text("log", failure.log),
                                       ra_arg_flag("full_stop", needs_full_stop)));
    }
    if (has_suspect_model(run))
        ra_verdict_add_finding(verdict, RA_FINDING_SUSPECT_MODEL, NULL,
                               RA_ARGS(label, ra_arg_text("key", RA_SCAN_KEY)));
    if (ra_run_field(run, RA_RETRIES_KEY))
        ra_verdict_add_finding(verdict, RA_FINDING_RETRIED, NULL,
                               RA_ARGS(label, ra_arg_text("key", RA_RETRIES_KEY)));
    if (ra_run_has_failed_status(run))
        ra_verdict_add_finding(verdict, RA_FINDING_FAILED_STATUS, NULL,
                               RA_ARGS(label, ra_arg_text("status", run->status)));
    else if (run->status && g_ascii_strcasecmp(run->status, "partial") == 0)
        ra_verdict_add_finding(verdict, RA_FINDING_PARTIAL_RUN, NULL, RA_ARGS(label));
}

/* A key for hash tables. Any of the texts may be NULL. The caller frees it. */
static char *identity(const char *id, const char *started_at, const char *path)
{
    const char *const texts[] = {id, started_at, path};
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(key, "%zd:%s", texts[i] ? (gssize)strlen(texts[i]) : -1,
                               texts[i] ? texts[i] : "");
    return g_string_free(key, FALSE);
}

/* Equal results do not show a duplicate, because a deterministic rerun has equal results too. */
static void find_duplicate_runs(RaVerdict *verdict)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        g_autofree char *key =
            identity(run->id, run->started_at, run->started_at ? NULL : run->path);
        const char *earlier = g_hash_table_lookup(labels, key);
        verdict->is_duplicate[i] = earlier != NULL;
        if (earlier)
            ra_verdict_add_finding(
                verdict, RA_FINDING_SAME_RUN, NULL,
                RA_ARGS(ra_run_arg(verdict, i), ra_arg_text("earlier", earlier)));
        else
            g_hash_table_insert(labels, g_steal_pointer(&key), (char *)verdict->run_labels[i]);
    }
}

static void find_reused_pilots(RaVerdict *verdict)
{
    const cJSON *pilots = verdict->policy->pilots;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_autoptr(GHashTable) is_pilot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const cJSON *pilot = pilots ? pilots->child : NULL; pilot; pilot = pilot->next)
        g_hash_table_add(is_pilot, identity(ra_json_get_string(pilot, "id"),
                                            ra_json_get_string(pilot, "started_at"), NULL));
    for (guint i = 0; pilots && i < verdict->run_count; i++) {
        g_autofree char *key = identity(verdict->runs[i]->id, verdict->runs[i]->started_at, NULL);
        if (g_hash_table_contains(is_pilot, key))
            g_ptr_array_add(labels, (char *)verdict->run_labels[i]);
    }
    if (labels->len >= 2)
        ra_verdict_add_finding(verdict, RA_FINDING_PILOTS_REUSED, NULL,
                               RA_ARGS(ra_arg_list("runs", labels)));
}

void ra_check_provenance(RaVerdict *verdict)
{
    ra_check_seals(verdict);
    find_reused_pilots(verdict);
    find_duplicate_runs(verdict);

    const char *pairing = verdict->runs[0]->pairing;
    verdict->is_interleaved = verdict->run_count > 1 && pairing;
    for (guint i = 0; i < verdict->run_count; i++) {
        verdict->is_interleaved &= g_strcmp0(verdict->runs[i]->pairing, pairing) == 0;
        report_failures(verdict, i);
    }
}
