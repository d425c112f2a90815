#include "launch/journal/repetition.h"

#include "base/json/print.h"
#include "launch/journal/by_name.h"
#include "record/names/infer_kind.h"
#include "record/sampling/sampling.h"

#include <string.h>

/* A task is dropped after this many consecutive failures. */
enum { MAX_CONSECUTIVE_FAILURES = 3 };

/* A task that has never succeeded is dropped after one failure that took this long. */
#define SLOW_FAILURE_SECONDS 600

/* With a seed, sampling is expected to give the same text in every launch. */
static bool has_seed(const RaTask *task, const RaRun *run)
{
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node))
        if (ra_context_role(g_tree_node_key(node)) == RA_ROLE_SEED)
            return true;
    return ra_json_get(ra_json_get(task->request, "settings"), "seed") != NULL;
}

static bool is_all_deterministic(const RaTask *task, const RaRun *run)
{
    g_autoptr(RaSampling) sampling = ra_sampling_new(run);
    bool is_seeded = has_seed(task, run);
    double temperature = ra_json_get_number(ra_json_get(task->request, "settings"), "temperature");
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        RaQuantityInfo info = ra_infer_info(quantity->key.path, quantity->info);
        if (info.expected != RA_CLASS_DETERMINISTIC ||
            (info.kind == RA_KIND_SCORE && !quantity->info.expected && !is_seeded &&
             (temperature > 0 || ra_sampling_applies(sampling, quantity))))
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

static bool has_url(const char *text)
{
    return strstr(text, "http://") || strstr(text, "https://");
}

/* Whether the task has a server, or its settings or results show the address of one. */
static bool uses_server(const RaTask *task, const RaRun *launch)
{
    for (GTreeNode *node = g_tree_node_first(launch->context); node;
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (g_str_has_suffix(field->key, "url") && has_url(field->value))
            return true;
    }
    const cJSON *settings = ra_json_get(task->request, "settings");
    g_autofree char *text = ra_json_canonical(settings);
    return cJSON_IsObject(ra_json_get(settings, "server")) || has_url(text);
}

/* A server batches requests as they come, so its answers can differ even at temperature 0. */
static bool has_served_score(const RaTask *task, const RaRun *launch)
{
    for (guint i = 0; launch && i < launch->quantities->len; i++) {
        const RaQuantity *result = launch->quantities->pdata[i];
        RaKind kind = ra_infer_info(result->key.path, result->info).kind;
        if (result->items || kind == RA_KIND_SCORE || kind == RA_KIND_UNKNOWN)
            return uses_server(task, launch);
    }
    return false;
}

/* A second launch checks that each run repeats its results, if they came from a server or if the
 * runs differ in a result that is only assumed to be deterministic. */
static bool needs_second_launch(const RaJournalState *state, const RaMeasurement *measurement)
{
    RaTask *const *tasks = (RaTask *const *)state->tasks->pdata;
    for (guint i = 0; measurement->repeat == RA_REPEAT_IF_NOISY && i < state->tasks->len; i++) {
        if (tasks[i]->measurement != measurement)
            continue;
        const RaRun *first = ra_journal_state_of(state, tasks[i - tasks[i]->run_index])->first;
        const RaRun *other = ra_journal_state_of(state, tasks[i])->first;
        if (has_served_score(tasks[i], other))
            return true;
        if (first && other && first != other &&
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
        if (repeats ? !has_failed_too_often(task_state) && task_state->settled_after == 0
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
