#include "launch/history.h"

#include "base/json_members.h"
#include "formats/record.h"
#include "launch/journal.h"
#include "record/catalogue.h"

#include <math.h>

enum { FAILURES_TO_GIVE_UP = 3 };

static void free_run(void *run)
{
    if (run)
        ra_run_free(run);
}

static void free_task_history(void *data)
{
    RaTaskHistory *past = data;
    free_run(past->first);
    g_free(past->first_log);
    g_ptr_array_unref(past->rounds);
    cJSON_Delete(past->failures);
    cJSON_Delete(past->retries);
    cJSON_Delete(past->gpu);
    g_free(past);
}

RaHistory *ra_history_new(const GPtrArray *tasks)
{
    RaHistory *history = g_new(RaHistory, 1);
    *history = (RaHistory){
        .tasks = tasks,
        .machines = cJSON_CreateArray(),
        .jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .lost_jobs = cJSON_CreateArray(),
        .by_label = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_task_history),
    };
    for (guint i = 0; i < tasks->len; i++) {
        const RaTaskHistory past = {.rounds = g_ptr_array_new_with_free_func(free_run),
                                    .failures = cJSON_CreateArray(),
                                    .retries = cJSON_CreateArray(),
                                    .gpu = cJSON_CreateArray()};
        g_hash_table_insert(history->by_label, ((RaTask *)tasks->pdata[i])->label,
                            g_memdup2(&past, sizeof past));
    }
    return history;
}

void ra_history_free(RaHistory *history)
{
    cJSON_Delete(history->header);
    cJSON_Delete(history->prepared);
    cJSON_Delete(history->machines);
    cJSON_Delete(history->submission);
    g_hash_table_unref(history->jobs);
    cJSON_Delete(history->lost_jobs);
    cJSON_Delete(history->ending);
    g_hash_table_unref(history->by_label);
    g_free(history);
}

/* A round that is done again after a crash replaces what it had. */
static void set_round(RaTaskHistory *past, guint round, RaRun *run)
{
    if (past->rounds->len < round)
        g_ptr_array_set_size(past->rounds, (int)round);
    free_run(past->rounds->pdata[round - 1]);
    past->rounds->pdata[round - 1] = run;
}

static bool take_results(RaTaskHistory *past, guint round, const cJSON *entry, GError **error)
{
    const cJSON *record = ra_json_get(entry, "record");
    if (!cJSON_IsObject(record))
        return ra_json_expected(record, "a record or an error", error);
    past->failed_in_a_row = 0;
    /* That of a launch in the warm-up stands only until a timed one comes. */
    if (round > 0 && past->rounds->len == 0)
        cJSON_DeleteItemFromArray(past->gpu, 0);
    if (round > 0 || !past->first)
        cJSON_AddItemToArray(past->gpu, cJSON_Duplicate(ra_json_get(entry, "gpu"), true));
    if (!past->first) {
        past->first_log = g_strdup(ra_json_get_string(entry, "log"));
        past->first = ra_record_read(record, error);
        if (!past->first)
            return false;
    }
    RaRun *run = round > 0 ? ra_record_read(record, error) : NULL;
    if (run)
        set_round(past, round, run);
    return run || round == 0;
}

static bool take_launch(RaHistory *history, const cJSON *entry, GError **error)
{
    const char *label = "";
    guint round = 0;
    if (!ra_json_read_text(entry, "task", &label, error) ||
        !ra_json_read_count(entry, "round", 0, history->rounds_done + 1, &round, error))
        return false;
    RaTaskHistory *past = g_hash_table_lookup(history->by_label, label);
    if (!past)
        return true;
    past->seconds = fmax(ra_json_get_number(entry, "seconds"), 0);
    history->seconds += past->seconds;
    if (!ra_json_get_string(entry, "error"))
        return take_results(past, round, entry, error);
    bool was_retried = cJSON_IsTrue(ra_json_get(entry, "retried"));
    cJSON_AddItemToArray(was_retried ? past->retries : past->failures,
                         cJSON_Duplicate(entry, true));
    past->failed_in_a_row += !was_retried;
    if (round > 0)
        set_round(past, round, NULL);
    return true;
}

static bool take_header(RaHistory *history, const cJSON *entry, GError **error)
{
    const char *schema = ra_json_get_string(entry, "schema");
    if (g_strcmp0(schema, RA_JOURNAL_SCHEMA) != 0)
        return ra_fail(error, "this version reads " RA_JOURNAL_SCHEMA ", not %s",
                       schema ? schema : "whatever this is");
    if (!ra_json_get_string(entry, "policy") || !ra_json_get_string(entry, "pairing") ||
        !cJSON_IsObject(ra_json_get(entry, "sha256")) || !ra_json_get(entry, "seed"))
        return ra_fail(error, "it needs a policy, a pairing, a seed and hashes");
    history->header = cJSON_Duplicate(entry, true);
    return ra_json_read_count(entry, "seed", 1, G_MAXINT, &(guint){0}, error);
}

static bool take_submission(RaHistory *history, const cJSON *entry, GError **error)
{
    static const char *const counts[] = {"jobs", "rounds", "ticket"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        guint count = 0;
        if (!ra_json_read_count(entry, counts[i], 1, 10000000, &count, NULL) || count == 0)
            return ra_fail(error, "a submission needs its %s", counts[i]);
    }
    cJSON_Delete(history->submission);
    history->submission = cJSON_Duplicate(entry, true);
    return true;
}

static bool take_job(RaHistory *history, const cJSON *entry, GError **error)
{
    g_hash_table_add(history->jobs, g_strdup(ra_json_get_string(entry, "job")));
    if (ra_json_get_string(entry, "error")) {
        cJSON *lost = cJSON_Duplicate(entry, true);
        cJSON_DeleteItemFromObjectCaseSensitive(lost, "entries");
        cJSON_AddItemToArray(history->lost_jobs, lost);
    }
    const cJSON *entries = ra_json_get(entry, "entries");
    for (const cJSON *inner = entries ? entries->child : NULL; inner; inner = inner->next)
        if (!ra_history_take(inner, history, error))
            return false;
    return true;
}

bool ra_history_take(const cJSON *entry, void *data, GError **error)
{
    RaHistory *history = data;
    if (!history->header)
        return take_header(history, entry, error);
    if (ra_json_get(entry, "task"))
        return take_launch(history, entry, error);
    if (ra_json_get_string(entry, "submitted"))
        return take_submission(history, entry, error);
    if (ra_json_get_string(entry, "job"))
        return take_job(history, entry, error);
    if (cJSON_IsObject(ra_json_get(entry, "prepared")) && !history->prepared)
        history->prepared = cJSON_Duplicate(ra_json_get(entry, "prepared"), true);
    if (cJSON_IsObject(ra_json_get(entry, "machine")))
        cJSON_AddItemToArray(history->machines,
                             cJSON_Duplicate(ra_json_get(entry, "machine"), true));
    if (ra_json_get(entry, "finished_at") && !history->ending)
        history->ending = cJSON_Duplicate(entry, true);
    guint next = history->rounds_done + 1;
    return ra_json_read_count(entry, "ended_round", next, next, &history->rounds_done, error);
}

const RaTaskHistory *ra_history_of(const RaHistory *history, const RaTask *task)
{
    return g_hash_table_lookup(history->by_label, task->label);
}

static bool is_all_deterministic(const RaTask *task, const RaRun *run)
{
    bool is_sampled = ra_run_is_sampled(run) ||
                      ra_json_get_number(ra_json_get(task->request, "settings"), "temperature") > 0;
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        RaMeaning meaning = ra_catalogue_meaning(quantity->path, quantity->meaning);
        if (meaning.expected != RA_CLASS_DETERMINISTIC ||
            (is_sampled && meaning.kind == RA_KIND_SCORE && !quantity->meaning.expected))
            return false;
    }
    return true;
}

bool ra_history_repeats(const RaHistory *history, const RaMeasurement *measurement)
{
    if (measurement->repeat != RA_REPEAT_IF_NOISY)
        return measurement->repeat == RA_REPEAT_ALWAYS;
    bool has_results = false;
    for (guint i = 0; i < history->tasks->len; i++) {
        const RaTask *task = history->tasks->pdata[i];
        const RaRun *first =
            task->measurement == measurement ? ra_history_of(history, task)->first : NULL;
        if (first && !is_all_deterministic(task, first))
            return true;
        has_results |= first != NULL;
    }
    return !has_results;
}

GPtrArray *ra_history_due(const RaHistory *history, const GPtrArray *order)
{
    GPtrArray *due = g_ptr_array_new();
    const RaMeasurement *measurement = NULL;
    bool repeats = false;
    for (guint i = 0; i < order->len; i++) {
        RaTask *task = order->pdata[i];
        const RaTaskHistory *past = ra_history_of(history, task);
        if (task->measurement != measurement)
            repeats = ra_history_repeats(history, measurement = task->measurement);
        if (repeats ? past->failed_in_a_row < FAILURES_TO_GIVE_UP
                    : !past->first && !past->failures->child)
            g_ptr_array_add(due, task);
    }
    return due;
}
