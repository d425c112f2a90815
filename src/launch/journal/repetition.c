#include "launch/journal/repetition.h"

#include "launch/journal/by_name.h"
#include "record/names/infer_kind.h"

/* A task is dropped after this many consecutive failures. */
enum { MAX_CONSECUTIVE_FAILURES = 3 };

/* A task that has never succeeded is dropped after one failure that took this long. */
#define SLOW_FAILURE_SECONDS 600

/* With a seed, sampling gives the same text in every launch. */
static bool samples_without_seed(const RaTask *task, const RaRun *run)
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
            (info.kind == RA_KIND_SCORE && !quantity->info.expected &&
             samples_without_seed(task, run)))
            return false;
    }
    return true;
}

bool ra_measurement_repeats(const RaJournalState *state, const RaMeasurement *measurement)
{
    if (measurement->repeat != RA_REPEAT_IF_NOISY)
        return measurement->repeat == RA_REPEAT_ALWAYS;
    bool has_results = false;
    for (guint i = 0; i < state->tasks->len; i++) {
        const RaTask *task = state->tasks->pdata[i];
        const RaTaskState *task_state = ra_journal_state_of(state, task);
        if (task->measurement != measurement || !task_state->first)
            continue;
        if (task_state->varies || !is_all_deterministic(task, task_state->first))
            return true;
        has_results = true;
    }
    return !has_results;
}

bool ra_has_timed_rounds(const RaJournalState *state)
{
    for (guint i = 0; state->rounds_done > 0 && i < state->tasks->len; i++)
        if (ra_measurement_repeats(state, ((RaTask *)state->tasks->pdata[i])->measurement))
            return true;
    return false;
}

/* Whether two launches differ in a result that is assumed to be deterministic only because of its
 * name. Scores over items are skipped, because their test already allows for chance. */
static bool differs_though_assumed_deterministic(const RaQuantity *result, const RaQuantity *other)
{
    return other && other->value != result->value && !result->info.expected && !result->items &&
           !(result->total > 0);
}

/* If the runs differ in such a result, a second launch checks that each run repeats its value. */
static bool needs_second_launch(const RaJournalState *state, const RaMeasurement *measurement)
{
    RaTask *const *tasks = (RaTask *const *)state->tasks->pdata;
    for (guint i = 0; measurement->repeat == RA_REPEAT_IF_NOISY && i < state->tasks->len; i++) {
        if (tasks[i]->measurement != measurement || tasks[i]->run_index == 0)
            continue;
        const RaRun *first = ra_journal_state_of(state, tasks[i - tasks[i]->run_index])->first;
        const RaRun *other = ra_journal_state_of(state, tasks[i])->first;
        if (first && other &&
            ra_results_find_pair(first, other, differs_though_assumed_deterministic))
            return true;
    }
    return false;
}

static bool has_failed_too_often(const RaTaskState *task_state)
{
    bool is_slow_failure = !task_state->first && task_state->last_seconds > SLOW_FAILURE_SECONDS;
    return task_state->consecutive_failures >= (is_slow_failure ? 1 : MAX_CONSECUTIVE_FAILURES);
}

GPtrArray *ra_tasks_due(const RaJournalState *state, const GPtrArray *order)
{
    GPtrArray *due = g_ptr_array_new();
    const RaMeasurement *measurement = NULL;
    bool repeats = false;
    guint launches_needed = 1;
    for (guint i = 0; i < order->len; i++) {
        RaTask *task = order->pdata[i];
        const RaTaskState *task_state = ra_journal_state_of(state, task);
        if (task->measurement != measurement) {
            measurement = task->measurement;
            repeats = ra_measurement_repeats(state, measurement);
            launches_needed = !repeats && needs_second_launch(state, measurement) ? 2 : 1;
        }
        if (repeats ? !has_failed_too_often(task_state)
                    : task_state->launches->len < launches_needed && !task_state->failures->child)
            g_ptr_array_add(due, task);
    }
    return due;
}

bool ra_any_task_due(const RaJournalState *state)
{
    g_autoptr(GPtrArray) due = ra_tasks_due(state, state->tasks);
    return due->len > 0;
}
