/* Where the runs and the policy came from, before any figure is compared. */
#include "judge/modes/steps.h"

#include "base/instant.h"
#include "judge/phrase.h"

static void report_scans(RaVerdict *verdict, guint index)
{
    GTree *context = verdict->runs[index]->context;
    for (GTreeNode *node = g_tree_lower_bound(context, RA_SCAN_KEY ".");
         node && g_str_has_prefix(g_tree_node_key(node), RA_SCAN_KEY ".");
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (g_str_has_suffix(field->key, ".decision") && g_str_equal(field->value, "suspect")) {
            ra_verdict_add_finding(
                verdict, "suspect_model", RA_PASS, NULL,
                "The scan found a model of %s suspect. Its record says why, under " RA_SCAN_KEY ".",
                ra_verdict_run_label(verdict, index));
            return;
        }
    }
}

static void report_failures(RaVerdict *verdict, guint index)
{
    const RaRun *run = verdict->runs[index];
    const char *label = ra_verdict_run_label(verdict, index);
    for (guint i = 0; i < run->failures->len; i++) {
        RaFailure failure = g_array_index(run->failures, RaFailure, i);
        ra_verdict_add_finding(
            verdict, "recorded_failure", RA_INCOMPLETE, NULL, "%s records a failure%s%s: %s%s%s",
            label, failure.measurement ? " of " : "",
            failure.measurement ? failure.measurement : "", failure.reason,
            failure.log ? ra_verdict_printf(verdict, " (log: %s)", failure.log) : "",
            g_str_has_suffix(failure.reason, ".") && !failure.log ? "" : ".");
    }
    report_scans(verdict, index);
    if (ra_run_field(run, RA_RETRIES_KEY))
        ra_verdict_add_finding(
            verdict, "retried", RA_PASS, NULL,
            "Some launches of %s failed and were tried again. Its record lists them "
            "under " RA_RETRIES_KEY ".",
            label);
    if (ra_run_has_failed_status(run))
        ra_verdict_add_finding(verdict, "recorded_failure", RA_INCOMPLETE, NULL,
                               "%s has the status \"%s\", which does not say that it finished.",
                               label, run->status);
    else if (run->status && g_ascii_strcasecmp(run->status, "partial") == 0)
        ra_verdict_add_finding(verdict, "partial_run", RA_PASS, NULL,
                               "%s has the status partial. What it holds was compared.", label);
}

static bool is_same_run(const RaRun *run, const char *id, const char *started_at)
{
    return g_strcmp0(run->id, id) == 0 && g_strcmp0(run->started_at, started_at) == 0;
}

/* Equal results do not make a copy: that is what a deterministic rerun gives. */
static void find_copies(RaVerdict *verdict)
{
    for (guint i = 1; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        for (guint j = 0; j < i && !verdict->is_copy[i]; j++) {
            const RaRun *earlier = verdict->runs[j];
            verdict->is_copy[i] = is_same_run(run, earlier->id, earlier->started_at) &&
                                  (run->started_at || g_strcmp0(run->path, earlier->path) == 0);
            if (verdict->is_copy[i])
                ra_verdict_add_finding(
                    verdict, "same_run", RA_PASS, NULL,
                    "%s has the id and start of %s. If it is the same run given twice, "
                    "their agreement shows nothing.",
                    ra_verdict_run_label(verdict, i), ra_verdict_run_label(verdict, j));
        }
    }
}

/* A run that carries the policy's seal must have started after the freeze, whatever its clock. */
static RaPolicyState date_policy(const RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    RaInstant frozen;
    if (policy->seal == RA_SEAL_BROKEN)
        return RA_POLICY_EDITED;
    if (policy->seal == RA_SEAL_NONE || !ra_instant_parse(policy->frozen_at, &frozen))
        return policy->from_file ? RA_POLICY_NOT_FROZEN : RA_POLICY_NONE;

    RaPolicyState state = RA_POLICY_FROZEN_BEFORE;
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        RaInstant start;
        if (g_strcmp0(run->policy_sha256, policy->sha256) == 0)
            continue;
        bool is_dated = ra_instant_parse(run->started_at, &start);
        if (is_dated && start.latest < frozen.earliest)
            return RA_POLICY_FROZEN_AFTER;
        if (!is_dated || start.earliest < frozen.latest)
            state = RA_POLICY_FROZEN_UNDATED;
    }
    return state;
}

static void check_stamps(RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    for (guint i = 0; i < verdict->run_count; i++) {
        const char *stamp = verdict->runs[i]->policy_sha256;
        if (!stamp || g_ascii_strcasecmp(stamp, policy->sha256) == 0)
            continue;
        g_autofree char *start = g_utf8_substring(stamp, 0, MIN(12, g_utf8_strlen(stamp, -1)));
        if (policy->from_file)
            ra_verdict_add_finding(verdict, "policy_mismatch", RA_INCOMPARABLE, NULL,
                                   "%s was launched under the policy %s, and this one is %.12s.",
                                   ra_verdict_run_label(verdict, i), start, policy->sha256);
        else
            ra_verdict_add_finding(
                verdict, "policy_not_given", RA_PASS, NULL,
                "%s was launched under the policy %s, but was judged without it. "
                "Give that policy with --policy.",
                ra_verdict_run_label(verdict, i), start);
        return;
    }
}

static void find_reused_pilots(RaVerdict *verdict)
{
    const cJSON *pilots = verdict->policy->pilots;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 0; pilots && i < verdict->run_count; i++) {
        const cJSON *pilot = pilots->child;
        while (pilot && !is_same_run(verdict->runs[i], ra_json_get_string(pilot, "id"),
                                     ra_json_get_string(pilot, "started_at")))
            pilot = pilot->next;
        if (pilot)
            g_ptr_array_add(labels, (char *)ra_verdict_run_label(verdict, i));
    }
    if (labels->len >= 2)
        ra_verdict_add_finding(
            verdict, "pilots_reused", RA_PASS, NULL,
            "%s are also pilots of the policy, so their own difference is part of the "
            "noise that they are judged by. Only new runs can test it.",
            ra_phrase_list(verdict, labels));
}

void ra_check_provenance(RaVerdict *verdict)
{
    verdict->policy_state = date_policy(verdict);
    if (verdict->policy_state == RA_POLICY_EDITED)
        ra_verdict_add_finding(
            verdict, "policy_edited", RA_INCOMPARABLE, NULL,
            "The policy was edited after it was frozen: its content does not match "
            "its seal.");
    else
        check_stamps(verdict);
    find_reused_pilots(verdict);
    find_copies(verdict);

    verdict->paired = verdict->run_count > 1 && verdict->runs[0]->pairing;
    for (guint i = 0; i < verdict->run_count; i++) {
        verdict->paired &= g_strcmp0(verdict->runs[i]->pairing, verdict->runs[0]->pairing) == 0;
        report_failures(verdict, i);
    }
}
