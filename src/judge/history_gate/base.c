#include "judge/history_gate/base.h"

#include "base/text.h"
#include "judge/history/stand_in.h"
#include "judge/history_gate/window.h"

#include <math.h>

/* The head must have a quantity that this share of the recent runs have. */
#define REGULAR_SHARE 0.8

/* The last RA_LEVEL_VALUES stored runs that share a quantity with the head. Other runs of its setup
 * come from another job, and say nothing about what the head should have. */
static GHashTable *recent_runs_like_head(const RaTimeline *timeline)
{
    const RaTimelineRun *head = timeline->head;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < head->run->quantities->len; i++)
        g_hash_table_add(names, (char *)head->names[i]);
    GHashTable *recent = g_hash_table_new(NULL, NULL);
    for (guint i = head->position; i-- > 0 && g_hash_table_size(recent) < RA_LEVEL_VALUES;) {
        RaTimelineRun *run = head->setup->runs->pdata[i];
        bool is_alike = head->run->quantities->len == 0;
        for (guint j = 0; j < run->run->quantities->len && !is_alike; j++)
            is_alike = g_hash_table_contains(names, run->names[j]);
        if (is_alike)
            g_hash_table_add(recent, run);
    }
    return recent;
}

/* The share of the `recent` runs that have the series, unless it was retired. */
static double recent_share(const RaSeries *series, GHashTable *recent)
{
    guint count = 0;
    for (guint i = 0; i < series->values->len && !series->is_retired; i++)
        count += g_hash_table_contains(recent, ra_series_at(series, i)->run);
    return count > 0 ? (double)count / g_hash_table_size(recent) : 0;
}

static void describe_base(RaRun *base, const RaTimelineRun *head)
{
    base->id = ra_run_intern(base, "history");
    if (head->position == 0)
        return;
    const RaTimelineRun *newest = head->setup->runs->pdata[head->position - 1];
    /* The policy is dated against the head alone, since the history is no result to explain away.
     */
    base->started_at = ra_run_intern(base, head->run->started_at);
    base->policy_sha256 = ra_run_intern(base, head->run->policy_sha256);
    GTree *context = newest->run->context;
    for (GTreeNode *node = g_tree_node_first(context); node; node = g_tree_node_next(node))
        if (ra_context_role(g_tree_node_key(node)) != RA_ROLE_INCIDENTAL)
            ra_run_set_field(base, *(const RaField *)g_tree_node_value(node));
}

void ra_make_history_base(RaHistoryGate *gate)
{
    const RaTimeline *timeline = gate->timeline;
    gate->base = ra_run_new();
    gate->results = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    describe_base(gate->base, timeline->head);
    g_autoptr(GHashTable) recent = recent_runs_like_head(timeline);
    for (guint i = 0; i < timeline->series->len; i++) {
        const RaSeries *series = timeline->series->pdata[i];
        if (!series->is_in_head && recent_share(series, recent) < REGULAR_SHARE)
            continue;
        guint count = series->values->len;
        double level = ra_series_median(series, ra_level_start(series), count);
        const RaHistoryResult result = {
            .series = series, .value_count = MIN(count, RA_WINDOW_VALUES), .bound = NAN};
        g_hash_table_insert(gate->results, ra_add_stand_in(gate->base, timeline, series, level),
                            g_memdup2(&result, sizeof result));
    }
}

void ra_report_irregular_series(const RaHistoryGate *gate)
{
    g_autoptr(GHashTable) recent = recent_runs_like_head(gate->timeline);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < gate->timeline->series->len; i++) {
        const RaSeries *series = gate->timeline->series->pdata[i];
        double share = series->is_in_head ? 0 : recent_share(series, recent);
        if (share > 0 && share < REGULAR_SHARE &&
            !ra_policy_leaves_out(gate->verdict->policy, series->name))
            g_ptr_array_add(names, (char *)series->name);
    }
    g_ptr_array_sort(names, ra_text_compare);
    if (names->len > 0)
        ra_verdict_add_finding(gate->verdict, RA_FINDING_HISTORY_IRREGULAR, NULL,
                               RA_ARGS(ra_run_arg(gate->verdict, 1), ra_arg_list("names", names)));
}
