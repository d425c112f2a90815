#include "launch/rounds/launch.h"

#include "base/text.h"
#include "formats/record/record.h"
#include "launch/rounds/answer.h"

#include <glib/gstdio.h>

enum { LONGEST_REASON = 1000, PROBE_BYTES = 1 << 16 };

/* A launch that a full disk broke says nothing about what it measures. */
static bool check_room(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".probe", NULL);
    g_autofree char *bytes = g_malloc0(PROBE_BYTES);
    bool ok = g_file_set_contents_full(path, bytes, PROBE_BYTES, G_FILE_SET_CONTENTS_DURABLE, 0666,
                                       error);
    g_unlink(path);
    return ok || ra_fail_at(error, "a launch failed, and there is no room on the disk");
}

/* When Slurm ends a job, the signal may reach the launch a moment before it reaches us. */
static bool check_job_lives(const RaStudy *study, GError **error)
{
    if (study->is_job)
        g_usleep(G_USEC_PER_SEC);
    return ra_interruption_check(error);
}

typedef struct {
    const RaTurn *turn;
    RaGpuWatch *watch;
} Running;

static void tick(void *data)
{
    const Running *running = data;
    ra_gpu_watch_sample(running->watch);
    running->turn->tick(running->turn->data);
}

static RaReply measure(const RaStudy *study, Running running, const char *folder, RaRun **results,
                       GError **error)
{
    const RaTurn *turn = running.turn;
    RaPluginCall exchange = ra_study_exchange(study, turn->task, "launch");
    exchange.folder = folder;
    bool has_left_some = false;
    exchange.process.has_left_some = &has_left_some;
    exchange.process.tick = tick;
    exchange.process.data = &running;
    g_autoptr(cJSON) answer = NULL;
    RaReply reply = ra_exchange(study->supervisor, &exchange, &answer, error);
    if (reply == RA_REPLY_GIVEN)
        reply = ra_answer_read(study->plan, answer, results, error);
    const RaRun *first = ra_journal_state_of(study->history, turn->task)->first;
    if (reply == RA_REPLY_GIVEN && has_left_some && !first)
        ra_study_tell(study, RA_EVENT_NOTICE,
                      "%s left processes running. They were stopped, and their work was not timed",
                      turn->task->label);
    return reply == RA_REPLY_GIVEN && first && !ra_launches_check_alike(first, *results, error)
               ? RA_REPLY_FAILED
               : reply;
}

static cJSON *new_entry(const RaTask *task, guint round)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "task", task->label);
    cJSON_AddNumberToObject(entry, "round", round);
    return entry;
}

/* Secrets are hidden only in the context. A variable that merely looks like one may hold a word
 * that the rest is built from. */
static cJSON *as_record(const RaStudy *study, const RaRun *results)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ra_record_write(results, text);
    cJSON *record = ra_json_parse(text->str, 1, NULL);
    for (cJSON *member = record ? record->child : NULL; member; member = member->next)
        if (!g_strv_contains(ra_record_own_keys, member->string) &&
            !g_str_equal(member->string, "logs"))
            ra_secrets_hide_in_json(study->secrets, member);
    return record;
}

static void add_reason(const RaStudy *study, cJSON *entry, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *safe = ra_secrets_hide(study->secrets, valid);
    g_autoptr(GString) text = g_string_new(safe);
    g_autofree char *prefix = g_strconcat(study->folder, "/", NULL);
    g_string_replace(text, prefix, "", 0);
    g_autofree char *reason = ra_text_shorten(text->str, LONGEST_REASON);
    cJSON_AddStringToObject(entry, "error", *reason ? reason : "the plugin gave no reason");
}

static bool try_once(RaStudy *study, const RaTurn *turn, bool *may_retry, GError **error)
{
    g_autoptr(RaGpuWatch) watch = ra_study_take_gpus(study, turn->task, error);
    g_autofree char *relative = watch ? ra_study_add_folder(study, turn->task->label, error) : NULL;
    if (!relative)
        return false;
    g_autofree char *folder = g_build_filename(study->folder, relative, NULL);
    g_autofree char *log = g_build_filename(relative, RA_LOG_NAME, NULL);
    g_autoptr(RaRun) results = NULL;
    g_autoptr(GError) cause = NULL;
    gint64 started = g_get_monotonic_time();
    RaReply reply = measure(study, (Running){turn, watch}, folder, &results, &cause);
    if (!ra_secrets_hide_in_folder(study->secrets, folder, error))
        return false;
    if (reply == RA_REPLY_ABORTED)
        return ra_fail(error, "%s", cause->message);
    if (reply != RA_REPLY_GIVEN && (!check_room(folder, error) || !check_job_lives(study, error)))
        return false;

    g_autoptr(cJSON) entry = new_entry(turn->task, turn->round);
    cJSON_AddStringToObject(entry, "log", log);
    cJSON_AddNumberToObject(entry, "seconds",
                            (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
    cJSON_AddItemToObject(entry, "gpu", ra_gpu_watch_end(watch));
    *may_retry &= reply == RA_REPLY_SHAKY;
    if (reply == RA_REPLY_GIVEN)
        cJSON_AddItemToObject(entry, "record", as_record(study, results));
    if (cause) {
        add_reason(study, entry, cause->message);
        cJSON_AddBoolToObject(entry, "retried", *may_retry);
        ra_study_tell(study, RA_EVENT_NOTICE, "%s failed%s: %s (log: %s/%s)", turn->task->label,
                      *may_retry ? ", and is tried again" : "", ra_json_get_string(entry, "error"),
                      study->folder, log);
    }
    return ra_journal_append(study->journal, entry, error);
}

bool ra_launch(RaStudy *study, const RaTurn *turn, GError **error)
{
    bool may_retry = true;
    for (guint attempt = 0; may_retry; attempt++) {
        may_retry = attempt < turn->task->measurement->retries;
        if (!try_once(study, turn, &may_retry, error))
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
            g_autofree char *reason = g_strconcat(input.path, " changed during the run", NULL);
            add_reason(study, entry, reason);
            if (!ra_journal_append(study->journal, entry, error))
                return false;
        }
    }
    return true;
}
