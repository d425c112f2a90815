#include "launch/setup/prepare.h"

#include "launch/attempt.h"
#include "launch/setup/plugins.h"

static RaCallStatus copy_prepared(const cJSON *answer, void *prepared, G_GNUC_UNUSED GError **error)
{
    *(cJSON **)prepared = cJSON_Duplicate(ra_json_get(answer, "prepared"), true);
    return RA_CALL_OK;
}

/* Adds what the plugin prepared to `by_task`, under the task's record key. */
static bool prepare_task(RaStudy *study, const RaTask *task, cJSON *by_task, GError **error)
{
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_PREPARING, .name = task->record_key});
    g_autofree char *label = g_strconcat("prepare/", task->record_key, NULL);
    cJSON *prepared = NULL;
    const RaAttempt attempt = {.task = task,
                               .action = "prepare",
                               .label = label,
                               .read_answer = copy_prepared,
                               .data = &prepared};
    for (guint retries = 0;; retries++) {
        g_auto(RaAttemptResult) result = {0};
        bool can_continue = ra_attempt_run(study, &attempt, &result, error);
        cJSON_AddItemToObject(by_task, task->record_key, g_steal_pointer(&prepared));
        if (can_continue && result.changed_inputs->len > 0)
            return ra_fail(error, "%s: cannot prepare: %s", task->record_key,
                           (const char *)result.changed_inputs->pdata[0]);
        if (!can_continue || result.status == RA_CALL_OK)
            return can_continue;
        if (!ra_call_may_be_retried(result.status) || retries == task->measurement->retries)
            return ra_fail(error, "%s: cannot prepare: %s (log: %s/%s)", task->record_key,
                           result.cause->message, study->folder, result.log);
    }
}

/* Each task is described again, because its commands may name a prepared file. */
static bool add_to_requests(RaStudy *study, const cJSON *by_task, GError **error)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        RaTask *task = study->tasks->pdata[i];
        const cJSON *prepared =
            ra_json_get(by_task, ra_tasks_first_in_block(study->tasks, i)->record_key);
        if (!prepared || ra_json_get(task->request, "prepared"))
            continue;
        cJSON_AddItemToObject(task->request, "prepared", cJSON_Duplicate(prepared, true));
        if (task->description && !ra_study_describe(study, task, error))
            return false;
    }
    return true;
}

static bool check_same_as_journal(const RaStudy *study, const cJSON *by_task, GError **error)
{
    g_autoptr(cJSON) stored = cJSON_Duplicate(study->state->prepared, true);
    if (stored) /* version 0.1.0 hid less */
        ra_secrets_hide_in_json(study->secrets, stored);
    for (const cJSON *node = stored ? stored->child : NULL; node; node = node->next)
        if (!cJSON_Compare(node, ra_json_get(by_task, node->string), true))
            return ra_fail(
                error,
                "%s: the preparation for %s has changed since this study began. Use a new "
                "output folder",
                study->folder, node->string);
    return true;
}

static bool needs_preparing(const RaTask *task)
{
    return task->can_prepare &&
           (!task->description || ra_json_get(task->description, "preparation"));
}

cJSON *ra_study_prepare(RaStudy *study, GError **error)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON *by_task = cJSON_AddObjectToObject(entry, "prepared");
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        if (ra_tasks_first_in_block(study->tasks, i) == task && needs_preparing(task) &&
            !prepare_task(study, task, by_task, error))
            return NULL;
    }
    if (!add_to_requests(study, by_task, error))
        return NULL;
    ra_secrets_hide_in_json(study->secrets, by_task);
    return check_same_as_journal(study, by_task, error) ? g_steal_pointer(&entry) : NULL;
}

bool ra_study_load_prepared(RaStudy *study, GError **error)
{
    return add_to_requests(study, study->state->prepared, error);
}
