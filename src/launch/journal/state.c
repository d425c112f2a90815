#include "launch/journal/state.h"

#include "base/json/members.h"
#include "formats/record/record.h"
#include "launch/journal/journal.h"

#include <math.h>

static void free_run(void *run)
{
    if (run)
        ra_run_free(run);
}

static void free_task_history(void *data)
{
    RaTaskState *past = data;
    free_run(past->first);
    g_free(past->first_log);
    g_ptr_array_unref(past->rounds);
    cJSON_Delete(past->failures);
    cJSON_Delete(past->retries);
    cJSON_Delete(past->gpu);
    g_free(past);
}

RaJournalState *ra_journal_state_new(const GPtrArray *tasks)
{
    RaJournalState *history = g_new(RaJournalState, 1);
    *history = (RaJournalState){
        .tasks = tasks,
        .machines = cJSON_CreateArray(),
        .jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .lost_jobs = cJSON_CreateArray(),
        .by_label = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_task_history),
    };
    for (guint i = 0; i < tasks->len; i++) {
        const RaTaskState past = {.rounds = g_ptr_array_new_with_free_func(free_run),
                                  .failures = cJSON_CreateArray(),
                                  .retries = cJSON_CreateArray(),
                                  .gpu = cJSON_CreateArray()};
        g_hash_table_insert(history->by_label, ((RaTask *)tasks->pdata[i])->label,
                            g_memdup2(&past, sizeof past));
    }
    return history;
}

void ra_journal_state_free(RaJournalState *history)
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
static void set_round(RaTaskState *past, guint round, RaRun *run)
{
    if (past->rounds->len < round)
        g_ptr_array_set_size(past->rounds, (int)round);
    free_run(past->rounds->pdata[round - 1]);
    past->rounds->pdata[round - 1] = run;
}

static bool have_same_values(const RaRun *first, const RaRun *later)
{
    for (guint i = 0; i < later->quantities->len; i++) {
        const RaQuantity *quantity = later->quantities->pdata[i];
        const RaQuantity *earlier = ra_run_find(first, NULL, quantity->base_name);
        if (!earlier || earlier->value != quantity->value)
            return false;
    }
    return true;
}

static bool take_results(RaTaskState *past, guint round, const cJSON *entry, GError **error)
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
    past->successes++;
    g_autoptr(RaRun) run = ra_record_read(record, error);
    if (!run)
        return false;
    if (!past->first) {
        past->first_log = g_strdup(ra_json_get_string(entry, "log"));
        past->first = ra_record_read(record, NULL);
    }
    past->varies |= !have_same_values(past->first, run);
    if (round > 0)
        set_round(past, round, g_steal_pointer(&run));
    return true;
}

static bool take_launch(RaJournalState *history, const cJSON *entry, GError **error)
{
    const char *label = "";
    guint round = 0;
    if (!ra_json_read_text(entry, "task", &label, error) ||
        !ra_json_read_count(entry, "round", 0, history->rounds_done + 1, &round, error))
        return false;
    RaTaskState *past = g_hash_table_lookup(history->by_label, label);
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

static bool take_header(RaJournalState *history, const cJSON *entry, GError **error)
{
    if (g_strcmp0(ra_json_get_string(entry, "schema"), RA_JOURNAL_SCHEMA) != 0) {
        ra_json_expected(ra_json_get(entry, "schema"), RA_JOURNAL_SCHEMA, error);
        return ra_fail_at(error, "schema");
    }
    if (!ra_json_get_string(entry, "policy") || !ra_json_get_string(entry, "pairing") ||
        !cJSON_IsObject(ra_json_get(entry, "sha256")) || !ra_json_get(entry, "seed"))
        return ra_fail(error, "it needs a policy, a pairing, a seed and hashes");
    history->header = cJSON_Duplicate(entry, true);
    return ra_json_read_count(entry, "seed", 1, G_MAXINT, &(guint){0}, error);
}

static bool take_submission(RaJournalState *history, const cJSON *entry, GError **error)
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

/* The sides of a measurement must come from one job, since the next may get an unlike node. */
static void forget_lone_sides(RaJournalState *history)
{
    RaTask *const *tasks = (RaTask *const *)history->tasks->pdata;
    bool is_whole = true;
    for (guint i = history->tasks->len, end = i; i-- > 0;) {
        const RaTaskState *past = ra_journal_state_of(history, tasks[i]);
        is_whole &= past->first || past->failures->child;
        if (tasks[i]->side > 0)
            continue;
        for (guint j = i; !is_whole && j < end; j++) {
            RaTaskState *lone = g_hash_table_lookup(history->by_label, tasks[j]->label);
            g_clear_pointer(&lone->first, ra_run_free);
            g_clear_pointer(&lone->first_log, g_free);
            lone->successes = 0;
        }
        is_whole = true;
        end = i;
    }
}

static bool take_job(RaJournalState *history, const cJSON *entry, GError **error)
{
    g_hash_table_add(history->jobs, g_strdup(ra_json_get_string(entry, "job")));
    if (ra_json_get_string(entry, "error")) {
        cJSON *lost = cJSON_Duplicate(entry, true);
        cJSON_DeleteItemFromObjectCaseSensitive(lost, "entries");
        cJSON_AddItemToArray(history->lost_jobs, lost);
    }
    const cJSON *entries = ra_json_get(entry, "entries");
    for (const cJSON *inner = entries ? entries->child : NULL; inner; inner = inner->next)
        if (!ra_journal_state_take(inner, history, error))
            return false;
    forget_lone_sides(history);
    return true;
}

bool ra_journal_state_take(const cJSON *entry, void *data, GError **error)
{
    RaJournalState *history = data;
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

const RaTaskState *ra_journal_state_of(const RaJournalState *history, const RaTask *task)
{
    return g_hash_table_lookup(history->by_label, task->label);
}
