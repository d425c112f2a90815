#include "judge/history_gate/base.h"

#include "base/text.h"
#include "judge/history/stand_in.h"
#include "judge/history_gate/window.h"

#include <math.h>

/* The head must have a quantity that this share of the runs before it had. */
#define REGULAR_SHARE 0.8

/* The stored runs that share a quantity with the head, each to its age among them: 1 for the
 * newest. Other runs of its setup come from another job, and say nothing about what it should have.
 */
static GHashTable *ages_of_runs_like_head(const RaTimeline *timeline)
{
    const RaTimelineRun *head = timeline->head;
    g_autoptr(GHashTable) in_head = ra_quantities_by_name(head);
    GHashTable *ages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = head->position; i-- > 0;) {
        guint age = g_hash_table_size(ages) + 1;
        if (head->run->quantities->len == 0 ||
            ra_has_any_name(head->setup->runs->pdata[i], in_head))
            g_hash_table_insert(ages, head->setup->runs->pdata[i], g_memdup2(&age, sizeof age));
    }
    return ages;
}

typedef enum { FORGOTTEN, MENTIONED, EXPECTED } Absence;

/* A series that was regular up to its last value is expected until RA_LEVEL_VALUES runs have lacked
 * it. So a benchmark that stays broken does not clear itself in a few nights. */
static Absence judge_absence(const RaSeries *series, GHashTable *ages)
{
    guint newest = 0;
    guint count = 0;
    for (guint i = series->values->len; i-- > 0;) {
        const guint *age = g_hash_table_lookup(ages, ra_series_at(series, i)->run);
        newest = newest == 0 && age ? *age : newest;
        count += age && *age < newest + RA_LEVEL_VALUES;
    }
    if (newest == 0 || newest > RA_WINDOW_VALUES || series->is_retired)
        return FORGOTTEN;
    guint possible = MIN(g_hash_table_size(ages) - newest + 1, RA_LEVEL_VALUES);
    return newest <= RA_LEVEL_VALUES && count >= REGULAR_SHARE * possible ? EXPECTED : MENTIONED;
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
    g_autoptr(GHashTable) ages = ages_of_runs_like_head(timeline);
    for (guint i = 0; i < timeline->series->len; i++) {
        const RaSeries *series = timeline->series->pdata[i];
        if (!series->is_in_head && judge_absence(series, ages) != EXPECTED)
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
    g_autoptr(GHashTable) ages = ages_of_runs_like_head(gate->timeline);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < gate->timeline->series->len; i++) {
        const RaSeries *series = gate->timeline->series->pdata[i];
        if (!series->is_in_head && judge_absence(series, ages) == MENTIONED &&
            !ra_policy_leaves_out(gate->verdict->policy, series->name))
            g_ptr_array_add(names, (char *)series->name);
    }
    g_ptr_array_sort(names, ra_text_compare);
    if (names->len > 0)
        ra_verdict_add_finding(gate->verdict, RA_FINDING_HISTORY_IRREGULAR, NULL,
                               RA_ARGS(ra_run_arg(gate->verdict, 1), ra_arg_list("names", names)));
}
