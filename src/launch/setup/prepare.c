/* What plugins make once. A block is prepared as a whole, so that all its arms and sides are held
 * to the same reference. */
#include "launch/study.h"

static cJSON *ask_to_prepare(RaStudy *study, const RaTask *task, GError **error)
{
    ra_study_tell(study, RA_EVENT_NOTICE, "preparing %s", task->scope);
    g_autofree char *label = g_strconcat("prepare/", task->scope, NULL);
    for (guint attempt = 0;; attempt++) {
        g_autofree char *relative = ra_study_add_folder(study, label, error);
        g_autoptr(RaGpuWatch) watch = relative ? ra_study_take_gpus(study, task, error) : NULL;
        if (!watch)
            return NULL;
        g_autofree char *folder = g_build_filename(study->folder, relative, NULL);
        RaPluginCall exchange = ra_study_exchange(study, task, "prepare");
        exchange.folder = folder;
        g_autoptr(cJSON) answer = NULL;
        g_autoptr(GError) cause = NULL;
        RaReply reply = ra_exchange(study->supervisor, &exchange, &answer, &cause);
        if (!ra_secrets_hide_in_folder(study->secrets, folder, error))
            return NULL;
        if (reply == RA_REPLY_GIVEN)
            return g_steal_pointer(&answer);
        if (reply != RA_REPLY_SHAKY || attempt == task->measurement->retries) {
            ra_fail(error, "%s: cannot prepare: %s (log: %s/" RA_LOG_NAME ")", task->scope,
                    cause->message, folder);
            return NULL;
        }
    }
}

/* With it, a task's commands can be described in full. */
static bool hand_out(RaStudy *study, const cJSON *by_scope, GError **error)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        RaTask *task = study->tasks->pdata[i];
        const cJSON *prepared = ra_json_get(by_scope, ra_tasks_leader(study->tasks, i)->scope);
        if (!prepared || ra_json_get(task->request, "prepared"))
            continue;
        cJSON_AddItemToObject(task->request, "prepared", cJSON_Duplicate(prepared, true));
        if (task->description && !ra_study_describe(study, task, error))
            return false;
    }
    return true;
}

cJSON *ra_study_prepare(RaStudy *study, GError **error)
{
    g_autoptr(cJSON) by_scope = cJSON_CreateObject();
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        if (!task->prepares || ra_tasks_leader(study->tasks, i) != task ||
            (task->description && !ra_json_get(task->description, "preparation")))
            continue;
        g_autoptr(cJSON) answer = ask_to_prepare(study, task, error);
        if (!answer)
            return NULL;
        cJSON_AddItemToObject(by_scope, task->scope,
                              cJSON_DetachItemFromObjectCaseSensitive(answer, "prepared"));
    }
    if (!hand_out(study, by_scope, error))
        return NULL;
    ra_secrets_hide_in_json(study->secrets, by_scope);
    const cJSON *earlier = study->history->prepared;
    for (const cJSON *node = earlier ? earlier->child : NULL; node; node = node->next) {
        if (!cJSON_Compare(node, ra_json_get(by_scope, node->string), true)) {
            ra_fail(error, "%s: what is prepared for %s is not what it was when this run began",
                    study->folder, node->string);
            return NULL;
        }
    }
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToObject(entry, "prepared", g_steal_pointer(&by_scope));
    return entry;
}

bool ra_study_adopt_prepared(RaStudy *study, GError **error)
{
    return hand_out(study, study->history->prepared, error);
}
