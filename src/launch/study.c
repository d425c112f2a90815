#include "launch/study.h"

#include "launch/machine.h"
#include "plan/policy.h"

/* Tasks are sorted by run last, so task number `run_index` belongs to that run. All tasks of a run
 * have the same environment. */
char **ra_study_environment(const RaStudy *study, guint run_index)
{
    return ((RaTask *)study->tasks->pdata[run_index])->environment;
}

RaStudy *ra_study_new(const RaPlan *plan, RaListener listener, GError **error)
{
    g_autoptr(RaStudy) study = g_new(RaStudy, 1);
    *study = (RaStudy){
        .plan = plan,
        .tasks = ra_tasks_new(plan),
        .listener = listener,
        .secrets = ra_secrets_new(),
        .hashes = ra_input_hashes_new(),
        .reported_inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    study->state = ra_journal_state_new(study->tasks);
    study->policy_text = ra_plan_policy(plan, &study->planned_policy_sha256, error);
    study->addresses = study->policy_text ? ra_addresses_new(study->policy_text, error) : NULL;
    study->supervisor = study->addresses ? ra_supervisor_new(error) : NULL;
    if (!study->supervisor)
        return NULL;
    for (guint i = 0; i < plan->runs->len; i++)
        ra_secrets_learn(study->secrets, ra_study_environment(study, i));
    ra_secrets_learn_typed(study->secrets, plan->document);
    if (plan->compare.arms) /* in a grid, a value does not stand directly under its name */
        ra_secrets_learn_typed(study->secrets, plan->compare.arms);
    ra_secrets_hide_addresses(study->secrets, ra_addresses_namer(study->addresses));
    return g_steal_pointer(&study);
}

void ra_study_free(RaStudy *study)
{
    g_clear_pointer(&study->supervisor, ra_supervisor_free);
    g_clear_pointer(&study->journal, ra_journal_close);
    ra_journal_state_free(study->state);
    g_ptr_array_unref(study->tasks);
    ra_secrets_free(study->secrets);
    g_clear_pointer(&study->addresses, ra_addresses_free);
    ra_input_hashes_free(study->hashes);
    g_hash_table_unref(study->reported_inputs);
    g_free(study->policy_text);
    g_free(study->planned_policy_sha256);
    g_clear_pointer(&study->policy, ra_policy_free);
    g_free(study->folder);
    g_free(study->launches_folder);
    cJSON_Delete(study->scans);
    g_clear_pointer(&study->nvml, ra_nvml_close);
    g_free(study);
}

static char *hide_secrets(const RaStudy *study, const char *text)
{
    return text ? ra_secrets_hide(study->secrets, text) : NULL;
}

void ra_study_emit(const RaStudy *study, RaEvent event)
{
    g_autofree char *name = hide_secrets(study, event.name);
    g_autofree char *reason = hide_secrets(study, event.reason);
    g_autofree char *log = hide_secrets(study, event.log);
    event.name = name;
    event.reason = reason;
    event.log = log;
    study->listener.on_event(&event, study->listener.data);
}

RaPluginCall ra_task_plugin_call(const RaTask *task, const char *action)
{
    return (RaPluginCall){
        .plugin = task->server_plugin ? task->server_plugin : task->plugin,
        .action = action,
        .request = task->request,
        .process = {.directory = task->folder,
                    .environment = task->environment,
                    .timeout = task->measurement->timeout},
    };
}

cJSON *ra_study_variables(const RaStudy *study, guint run_index)
{
    return ra_machine_variables(ra_study_environment(study, run_index), study->plan->document,
                                ra_plan_run(study->plan, run_index)->overrides);
}
