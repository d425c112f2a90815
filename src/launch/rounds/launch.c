#include "launch/rounds/launch.h"

#include "base/text.h"
#include "formats/record/record.h"
#include "launch/attempt.h"
#include "launch/process/interrupt.h"
#include "launch/rounds/answer.h"

#include <glib/gstdio.h>

enum { MAX_REASON_LENGTH = 1000, PROBE_BYTES = 1 << 16 };

typedef struct {
    const RaStudy *study;
    const RaLaunchOptions *options;
    const RaRun *first_results; /* of the task's first successful launch, or NULL */
    RaRun *results;
} Launch;

static void clear_launch(Launch *launch)
{
    g_clear_pointer(&launch->results, ra_run_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, clear_launch)

static void on_tick(void *data)
{
    const Launch *launch = data;
    launch->options->on_tick(launch->options->data);
}

static RaCallStatus read_results(const cJSON *answer, void *data, GError **error)
{
    Launch *launch = data;
    RaCallStatus status = ra_answer_read(launch->study->plan, answer, &launch->results, error);
    if (status == RA_CALL_OK &&
        !ra_secrets_hide_in_run(launch->study->secrets, launch->results, error))
        return RA_CALL_FAILED;
    if (status == RA_CALL_OK && launch->first_results &&
        !ra_answer_check_same_workload(launch->first_results, launch->results, error))
        return RA_CALL_FAILED;
    return status;
}

/* A full disk stops the study, and is not recorded as a failure of the measurement. */
static bool check_disk_has_space(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".probe", NULL);
    g_autofree char *bytes = g_malloc0(PROBE_BYTES);
    bool ok = g_file_set_contents_full(path, bytes, PROBE_BYTES, G_FILE_SET_CONTENTS_DURABLE, 0666,
                                       error);
    g_unlink(path);
    return ok || ra_fail_at(error, "a launch failed because the disk is full");
}

/* When Slurm ends a job, its signal may reach the launch just before it reaches this process. Wait
 * for that signal, so that the launch is not recorded as a failure. */
static bool check_not_interrupted(const RaStudy *study, GError **error)
{
    if (study->is_slurm_job)
        g_usleep(G_USEC_PER_SEC);
    return ra_interrupt_check(error);
}

static cJSON *new_entry(const RaTask *task, guint round)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "task", task->label);
    cJSON_AddNumberToObject(entry, "round", round);
    return entry;
}

static cJSON *results_to_json(const RaRun *results)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ra_record_write(results, text);
    return ra_json_parse(text->str, RA_FIRST_LINE, NULL);
}

/* Stores the message without secrets, and with paths relative to the output folder. */
static void add_error(const RaStudy *study, cJSON *entry, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *redacted = ra_secrets_hide(study->secrets, valid);
    g_autoptr(GString) text = g_string_new(redacted);
    g_autofree char *prefix = g_strconcat(study->folder, "/", NULL);
    g_string_replace(text, prefix, "", 0);
    g_autofree char *reason = ra_text_shorten(text->str, MAX_REASON_LENGTH);
    cJSON_AddStringToObject(entry, "error", *reason ? reason : "the plugin gave no reason");
}

static bool launch_once(RaStudy *study, const RaLaunchOptions *options, bool has_retries_left,
                        bool *should_retry, GError **error)
{
    const RaTask *task = options->task;
    g_auto(Launch) launch = {study, options, ra_journal_state_of(study->state, task)->first, NULL};
    const RaAttempt attempt = {.task = task,
                               .action = "launch",
                               .label = task->label,
                               .read_answer = read_results,
                               .on_tick = on_tick,
                               .data = &launch};
    g_auto(RaAttemptResult) result = {0};
    if (!ra_attempt_run(study, &attempt, &result, error))
        return false;
    if (result.status != RA_CALL_OK &&
        (!check_disk_has_space(result.folder, error) || !check_not_interrupted(study, error)))
        return false;

    g_autoptr(cJSON) entry = new_entry(task, options->round);
    cJSON_AddStringToObject(entry, "log", result.log);
    cJSON_AddNumberToObject(entry, "seconds", result.seconds);
    cJSON_AddItemToObject(entry, "gpu", g_steal_pointer(&result.gpu));
    *should_retry = has_retries_left && result.status == RA_CALL_RETRYABLE;
    if (result.status == RA_CALL_OK) {
        cJSON_AddItemToObject(entry, "record", results_to_json(launch.results));
        if (result.left_processes && !launch.first_results)
            ra_study_emit(study, (RaEvent){.kind = RA_EVENT_LEFT_PROCESSES, .name = task->label});
    } else {
        add_error(study, entry, result.cause->message);
        cJSON_AddBoolToObject(entry, "retried", *should_retry);
        g_autofree char *log = g_build_filename(study->folder, result.log, NULL);
        RaEventKind kind = *should_retry ? RA_EVENT_LAUNCH_RETRIED : RA_EVENT_LAUNCH_FAILED;
        ra_study_emit(study, (RaEvent){.kind = kind,
                                       .name = task->label,
                                       .reason = ra_json_get_string(entry, "error"),
                                       .log = log});
    }
    return ra_journal_append(study->journal, entry, error);
}

bool ra_launch(RaStudy *study, const RaLaunchOptions *options, GError **error)
{
    bool should_retry = true;
    for (guint retries = 0; should_retry; retries++) {
        bool has_retries_left = retries < options->task->measurement->retries;
        if (!launch_once(study, options, has_retries_left, &should_retry, error))
            return false;
    }
    return true;
}

bool ra_launch_check_inputs(RaStudy *study, GError **error)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        g_autoptr(GArray) inputs = ra_task_inputs(task, study->plan);
        const cJSON *hashed = ra_json_get(task->request, "sha256");
        for (guint j = 0; j < inputs->len; j++) {
            RaInput input = g_array_index(inputs, RaInput, j);
            g_autofree char *path = ra_plan_resolve(study->plan, input.path);
            if (!ra_json_get(ra_json_get(hashed, input.section), input.name) ||
                !ra_input_has_changed(study->hashes, path))
                continue;
            g_autoptr(cJSON) entry = new_entry(task, 0);
            g_autofree char *reason = g_strconcat(input.path, " changed during the study", NULL);
            add_error(study, entry, reason);
            if (!ra_journal_append(study->journal, entry, error))
                return false;
        }
    }
    return true;
}
