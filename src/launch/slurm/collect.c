#include "launch/slurm/slurm.h"

#include "base/os/tail.h"
#include "launch/slurm/queue.h"

#include <math.h>
#include <signal.h>

#define FIRST_PAUSE 0.25
#define LONGEST_PAUSE 15     /* every squeue is a burden on the whole cluster */
#define OUTAGE_SECONDS 900   /* for which squeue may fail */
#define FILE_LAG_SECONDS 120 /* by which a shared file system may trail a job's end */

static bool gather(const cJSON *entry, void *entries, G_GNUC_UNUSED GError **error)
{
    return cJSON_AddItemToArray(entries, cJSON_Duplicate(entry, true));
}

/* A job numbers its rounds without knowing of the others. */
static void renumber(cJSON *entries, guint next)
{
    for (cJSON *entry = entries->child; entry; entry = entry->next) {
        cJSON *round = cJSON_GetObjectItemCaseSensitive(entry, "round");
        cJSON *ended = cJSON_GetObjectItemCaseSensitive(entry, "ended_round");
        if (cJSON_GetNumberValue(round) > 0)
            cJSON_SetNumberHelper(round, next);
        if (cJSON_IsNumber(ended))
            cJSON_SetNumberHelper(ended, next++);
    }
}

static char *explain_loss(const char *state, const char *log)
{
    g_autofree char *line = ra_tail_last_line(log);
    /* Any other state is Slurm's doing, and says more than the log does. */
    bool quotes = line && (!state || g_str_equal(state, "FAILED"));
    return g_strdup_printf("the Slurm job %s%s%s%s",
                           state ? "ended as " : "left the queue unfinished", state ? state : "",
                           quotes ? ": " : "", quotes ? line : "");
}

static bool collect_job(RaStudy *study, const char *job, const char *state, bool can_wait,
                        GError **error)
{
    g_autofree char *log = g_strconcat(RA_SLURM_FOLDER "/", job, ".log", NULL);
    g_autofree char *path =
        g_build_filename(study->folder, RA_SLURM_FOLDER, job, RA_JOURNAL_NAME, NULL);
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "job", job);
    cJSON *entries = cJSON_AddArrayToObject(entry, "entries");
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !ra_journal_read(path, gather, entries, error))
        return false;
    cJSON *last = entries->child ? entries->child->prev : NULL;
    bool is_done = ra_json_get(last, "job_done");
    if (!is_done && can_wait && g_strcmp0(state, "COMPLETED") == 0)
        return true;
    if (is_done)
        cJSON_Delete(cJSON_DetachItemViaPointer(entries, last));
    renumber(entries, study->history->rounds_done + 1);
    if (!is_done) {
        g_autofree char *whole = g_build_filename(study->folder, log, NULL);
        g_autofree char *reason = explain_loss(state, whole);
        cJSON_AddStringToObject(entry, "error", reason);
        cJSON_AddStringToObject(entry, "log", log);
        ra_study_tell(study, RA_EVENT_NOTICE, "%s (log: %s)", reason, whole);
    }
    for (const cJSON *inner = entries->child; inner; inner = inner->next)
        if (ra_json_get_string(inner, "error") && cJSON_IsFalse(ra_json_get(inner, "retried")))
            ra_study_tell(study, RA_EVENT_NOTICE, "%s failed: %s",
                          ra_json_get_string(inner, "task"), ra_json_get_string(inner, "error"));
    return ra_journal_append(study->journal, entry, error);
}

typedef struct {
    const char *name;
    guint count;
    guint out;     /* jobs that have yet to be collected */
    guint running; /* of those */
    guint ended;   /* likewise, whose files have yet to appear */
} Batch;

static bool is_collected(const RaStudy *study, const Batch *batch, guint index, char **job)
{
    *job = g_strdup_printf("%s-%u", batch->name, index);
    return g_hash_table_contains(study->history->jobs, *job);
}

static bool collect_ended(RaStudy *study, Batch *batch, const GPtrArray *states, bool can_wait,
                          GError **error)
{
    batch->out = batch->running = batch->ended = 0;
    for (guint i = 0; i < batch->count; i++) {
        g_autofree char *job = NULL;
        const char *state = states ? states->pdata[i] : "PENDING";
        if (is_collected(study, batch, i, &job))
            continue;
        if (ra_queue_has_ended(state) && !collect_job(study, job, state, can_wait, error))
            return false;
        if (g_hash_table_contains(study->history->jobs, job))
            continue;
        batch->out++;
        batch->running += g_strcmp0(state, "RUNNING") == 0;
        batch->ended += ra_queue_has_ended(state);
    }
    return true;
}

/* After a hang-up the jobs stay queued, for --resume to find. */
static bool pause_for(const RaStudy *study, const Batch *batch, double seconds, GError **error)
{
    for (int tenth = 0; tenth < 10 * seconds && !ra_interruption(); tenth++)
        g_usleep(G_USEC_PER_SEC / 10);
    g_autoptr(GError) cause = NULL;
    if (ra_interruption() && ra_interruption() != SIGHUP)
        ra_study_tell(study, RA_EVENT_NOTICE, "%s: %s", batch->name,
                      ra_queue_cancel(batch->name, &cause) ? "cancelled" : cause->message);
    return ra_interruption_check(error);
}

bool ra_slurm_collect(RaStudy *study, GError **error)
{
    const cJSON *submission = study->history->submission;
    if (!submission)
        return true;
    g_autofree char *name = g_strdup(ra_json_get_string(submission, "submitted"));
    Batch batch = {.name = name, .count = (guint)ra_json_get_number(submission, "jobs")};
    if (!collect_ended(study, &batch, NULL, true, error))
        return false;
    double outage = 0;
    double lag = 0;
    for (double pause = FIRST_PAUSE; batch.out > 0;) {
        if (!pause_for(study, &batch, pause, error))
            return false;
        const Batch before = batch;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GPtrArray) states = ra_queue_states(name, batch.count, &cause);
        outage = states ? 0 : outage + pause;
        if (cause && (outage > OUTAGE_SECONDS || cause->domain == G_SPAWN_ERROR))
            return ra_fail(error, "%s", cause->message);
        if (!collect_ended(study, &batch, states, lag < FILE_LAG_SECONDS, error))
            return false;
        lag = batch.ended > 0 ? lag + pause : 0;
        pause = fmin(pause * 1.2, LONGEST_PAUSE);
        if (cause || batch.out != before.out || batch.running != before.running)
            ra_study_tell(study, RA_EVENT_STEP,
                          "%u of %s%u rounds done; jobs: %u running, %u waiting%s%s",
                          study->history->rounds_done, study->plan->is_gate ? "at most " : "",
                          study->plan->rounds, batch.running, batch.out - batch.running,
                          cause ? ". " : "", cause ? cause->message : "");
    }
    return true;
}
