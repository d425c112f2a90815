/* Which tasks a round launches: what is noisy every time, and what is deterministic once. */
#include "launch/journal/state.h"

#include "record/names/infer_kind.h"

enum { FAILURES_TO_GIVE_UP = 3 };

/* A launch that fails after this long, and never worked, gets one try. */
#define COSTLY_SECONDS 600

/* With a seed, every launch would make the same draws. */
static bool draws_afresh(const RaTask *task, const RaRun *run)
{
    const cJSON *settings = ra_json_get(task->request, "settings");
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node))
        if (ra_context_role(g_tree_node_key(node)) == RA_ROLE_SEED)
            return false;
    return !ra_json_get(settings, "seed") &&
           (ra_run_is_sampled(run) || ra_json_get_number(settings, "temperature") > 0);
}

static bool is_all_deterministic(const RaTask *task, const RaRun *run)
{
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        RaQuantityInfo info = ra_infer_info(quantity->key.path, quantity->info);
        if (info.expected != RA_CLASS_DETERMINISTIC ||
            (info.kind == RA_KIND_SCORE && !quantity->info.expected && draws_afresh(task, run)))
            return false;
    }
    return true;
}

bool ra_journal_state_repeats(const RaJournalState *history, const RaMeasurement *measurement)
{
    if (measurement->repeat != RA_REPEAT_IF_NOISY)
        return measurement->repeat == RA_REPEAT_ALWAYS;
    bool has_results = false;
    for (guint i = 0; i < history->tasks->len; i++) {
        const RaTask *task = history->tasks->pdata[i];
        const RaTaskState *past = ra_journal_state_of(history, task);
        if (task->measurement != measurement || !past->first)
            continue;
        if (past->varies || !is_all_deterministic(task, past->first))
            return true;
        has_results = true;
    }
    return !has_results;
}

/* Whether a result differs that only its name says is deterministic. A score over items has a test
 * that allows for chance, so it is not worth another launch. */
static bool differ_on_trust(const RaRun *left, const RaRun *right)
{
    for (guint i = 0; left && right && i < left->quantities->len; i++) {
        const RaQuantity *ours = left->quantities->pdata[i];
        const RaQuantity *theirs = ra_run_find(right, NULL, ours->base_name);
        if (theirs && theirs->value != ours->value && !ours->info.expected && !ours->items &&
            !(ours->total > 0))
            return true;
    }
    return false;
}

/* A second launch shows whether each side at least agrees with itself. */
static bool needs_confirming(const RaJournalState *history, const RaMeasurement *measurement)
{
    RaTask *const *tasks = (RaTask *const *)history->tasks->pdata;
    for (guint i = 0; measurement->repeat == RA_REPEAT_IF_NOISY && i < history->tasks->len; i++)
        if (tasks[i]->measurement == measurement &&
            differ_on_trust(ra_journal_state_of(history, tasks[i - tasks[i]->side])->first,
                            ra_journal_state_of(history, tasks[i])->first))
            return true;
    return false;
}

static bool is_given_up(const RaTaskState *past)
{
    bool is_costly = !past->first && past->seconds > COSTLY_SECONDS;
    return past->failed_in_a_row >= (is_costly ? 1 : FAILURES_TO_GIVE_UP);
}

GPtrArray *ra_journal_state_due(const RaJournalState *history, const GPtrArray *order)
{
    GPtrArray *due = g_ptr_array_new();
    const RaMeasurement *measurement = NULL;
    bool repeats = false;
    guint wanted = 1;
    for (guint i = 0; i < order->len; i++) {
        RaTask *task = order->pdata[i];
        const RaTaskState *past = ra_journal_state_of(history, task);
        if (task->measurement != measurement) {
            measurement = task->measurement;
            repeats = ra_journal_state_repeats(history, measurement);
            wanted = !repeats && needs_confirming(history, measurement) ? 2 : 1;
        }
        if (repeats ? !is_given_up(past) : past->successes < wanted && !past->failures->child)
            g_ptr_array_add(due, task);
    }
    return due;
}
