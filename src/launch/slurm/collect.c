/* Polls Slurm until the submitted jobs end, and copies each job's journal into the study's. */
#include "launch/slurm/slurm.h"

#include "base/os/tail.h"
#include "launch/process/interrupt.h"
#include "launch/rounds/timing.h"
#include "launch/slurm/queue.h"

#include <math.h>
#include <signal.h>

#define MIN_POLL_SECONDS 0.25
#define MAX_POLL_SECONDS 15      /* each squeue call loads the cluster's controller */
#define MAX_OUTAGE_SECONDS 900   /* how long squeue may keep failing */
#define MAX_FILE_LAG_SECONDS 120 /* how long a job's files may take to appear after it ends */

static bool copy_entry(const cJSON *entry, void *entries, G_GNUC_UNUSED GError **error)
{
    return cJSON_AddItemToArray(entries, cJSON_Duplicate(entry, true));
}

/* Jobs that run at the same time use the same round numbers, so each job's rounds are renumbered to
 * follow those that the study already has. */
static void renumber_rounds(cJSON *entries, guint next)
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

static char *describe_job_failure(const char *job_state, const char *log)
{
    g_autofree char *line = ra_tail_last_line(log);
    /* In any other state Slurm ended the job, and the state explains more than the log. */
    bool quotes_log = line && (!job_state || g_str_equal(job_state, "FAILED"));
    return g_strdup_printf(
        "the Slurm job %s%s%s%s", job_state ? "ended as " : "left the queue unfinished",
        job_state ? job_state : "", quotes_log ? ": " : "", quotes_log ? line : "");
}

static void add_job_failure(const RaStudy *study, const char *job, const char *job_state,
                            cJSON *entry)
{
    g_autofree char *log = g_strconcat(RA_SLURM_FOLDER "/", job, ".log", NULL);
    g_autofree char *log_path = g_build_filename(study->folder, log, NULL);
    g_autofree char *description = describe_job_failure(job_state, log_path);
    g_autofree char *reason = ra_secrets_hide(study->secrets, description);
    cJSON_AddStringToObject(entry, "error", reason);
    cJSON_AddStringToObject(entry, "log", log);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_JOB_FAILED, .reason = reason, .log = log_path});
}

static void report_failed_launches(const RaStudy *study, const cJSON *entries)
{
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        const RaEvent event = {.kind = RA_EVENT_LAUNCH_FAILED,
                               .name = ra_json_get_string(entry, "task"),
                               .reason = ra_json_get_string(entry, "error")};
        if (event.name && event.reason && cJSON_IsFalse(ra_json_get(entry, "retried")))
            ra_study_emit(study, event);
    }
}

/* A launch that runs its job out of memory has crashed, and submitting it again is a retry. */
static void blame_running_launch(const cJSON *job, cJSON *entries)
{
    const char *task =
        entries->child ? ra_json_get_string(entries->child->prev, "launching") : NULL;
    if (!task || !ra_json_get(job, "error"))
        return;
    cJSON *launch = cJSON_CreateObject();
    cJSON_AddStringToObject(launch, "task", task);
    cJSON_AddNumberToObject(launch, "round", 0);
    cJSON_AddStringToObject(launch, "log", ra_json_get_string(job, "log"));
    cJSON_AddStringToObject(launch, "error", ra_json_get_string(job, "error"));
    cJSON_AddTrueToObject(launch, "retried");
    cJSON_AddTrueToObject(launch, "crashed");
    cJSON_AddItemToArray(entries, launch);
}

/* With `may_wait`, a completed job whose journal lacks its last entry is left for a later poll,
 * since a shared file system can lag. */
static bool collect_job(RaStudy *study, const char *job, const char *job_state, bool may_wait,
                        GError **error)
{
    g_autofree char *path =
        g_build_filename(study->folder, RA_SLURM_FOLDER, job, RA_JOURNAL_NAME, NULL);
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "job", job);
    cJSON *entries = cJSON_AddArrayToObject(entry, "entries");
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !ra_journal_read(path, copy_entry, entries, error))
        return false;
    cJSON *last = entries->child ? entries->child->prev : NULL;
    if (ra_json_get(last, "job_done"))
        cJSON_Delete(cJSON_DetachItemViaPointer(entries, last));
    else if (may_wait && g_strcmp0(job_state, "COMPLETED") == 0)
        return true;
    else
        add_job_failure(study, job, job_state, entry);
    if (g_strcmp0(job_state, "OUT_OF_MEMORY") == 0)
        blame_running_launch(entry, entries);
    renumber_rounds(entries, study->state->rounds_done + 1);
    report_failed_launches(study, entries);
    return ra_journal_append(study->journal, entry, error);
}

typedef struct {
    const char *name;
    guint job_count;
    guint uncollected;
    guint running;        /* among the uncollected jobs */
    guint awaiting_files; /* among the uncollected jobs: ended, but their files have not appeared */
} ArrayStatus;

/* Collects the jobs that have ended, and counts the rest. With `job_states` NULL, only counts. */
static bool collect_ended_jobs(RaStudy *study, ArrayStatus *array, const GPtrArray *job_states,
                               bool may_wait, GError **error)
{
    array->uncollected = array->running = array->awaiting_files = 0;
    for (guint i = 0; i < array->job_count; i++) {
        g_autofree char *job = g_strdup_printf("%s-%u", array->name, i);
        const char *job_state = job_states ? job_states->pdata[i] : "PENDING";
        if (!g_hash_table_contains(study->state->ended_jobs, job) &&
            ra_queue_has_ended(job_state) && !collect_job(study, job, job_state, may_wait, error))
            return false;
        if (g_hash_table_contains(study->state->ended_jobs, job))
            continue;
        array->uncollected++;
        array->running += g_strcmp0(job_state, "RUNNING") == 0;
        array->awaiting_files += ra_queue_has_ended(job_state);
    }
    return true;
}

/* SIGINT and SIGTERM cancel the jobs. After SIGHUP they keep running, and --resume collects them.
 */
static bool sleep_or_cancel(const RaStudy *study, const char *name, double seconds, GError **error)
{
    for (int tenth = 0; tenth < 10 * seconds && !ra_interrupt_signal(); tenth++)
        g_usleep(G_USEC_PER_SEC / 10);
    if (ra_interrupt_signal() && ra_interrupt_signal() != SIGHUP) {
        g_autoptr(GError) cause = NULL;
        const char *reason = ra_queue_cancel(name, &cause) ? NULL : cause->message;
        ra_study_emit(study,
                      (RaEvent){.kind = RA_EVENT_JOBS_CANCELLED, .name = name, .reason = reason});
    }
    return ra_interrupt_check(error);
}

static void report_jobs(const RaStudy *study, const ArrayStatus *array, const GError *squeue_error)
{
    const RaEvent event = {
        .kind = RA_EVENT_JOBS_CHANGED,
        .reason = squeue_error ? squeue_error->message : NULL,
        .progress = ra_study_progress(study, (RaRoundPosition){0}),
        .jobs = {.running = array->running, .waiting = array->uncollected - array->running},
    };
    ra_study_emit(study, event);
}

bool ra_slurm_collect(RaStudy *study, GError **error)
{
    g_autofree char *name = g_strdup(study->state->submission.name);
    if (!name)
        return true;
    ArrayStatus array = {.name = name, .job_count = study->state->submission.job_count};
    if (!collect_ended_jobs(study, &array, NULL, /* may_wait */ true, error))
        return false;
    double outage_seconds = 0;
    double lag_seconds = 0;
    for (double interval = MIN_POLL_SECONDS; array.uncollected > 0;) {
        if (!sleep_or_cancel(study, name, interval, error))
            return false;
        const ArrayStatus before = array;
        guint rounds_before = study->state->rounds_done;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GPtrArray) job_states = ra_queue_states(name, array.job_count, &cause);
        outage_seconds = job_states ? 0 : outage_seconds + interval;
        if (cause && (outage_seconds > MAX_OUTAGE_SECONDS || cause->domain == G_SPAWN_ERROR))
            return ra_fail(error, "%s", cause->message);
        if (!collect_ended_jobs(study, &array, job_states, lag_seconds < MAX_FILE_LAG_SECONDS,
                                error))
            return false;
        lag_seconds = array.awaiting_files > 0 ? lag_seconds + interval : 0;
        interval = fmin(interval * 1.2, MAX_POLL_SECONDS);
        if (study->state->rounds_done > rounds_before)
            ra_study_emit(study, (RaEvent){.kind = RA_EVENT_BETWEEN_ROUNDS});
        if (cause || array.uncollected != before.uncollected || array.running != before.running)
            report_jobs(study, &array, cause);
    }
    return true;
}
