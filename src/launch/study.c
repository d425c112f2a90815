#include "launch/study.h"

#include "base/json/members.h"
#include "base/os/command_line.h"
#include "base/text.h"
#include "launch/machine.h"
#include "plan/policy.h"
#include "plugins/protocol.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define QUESTION_SECONDS 60 /* for an action that launches nothing */

void ra_study_tell(const RaStudy *study, RaEventKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = ra_secrets_hide(study->secrets, text);
    study->listener.on_event(kind, safe, study->listener.data);
}

RaPluginCall ra_study_exchange(const RaStudy *study, const RaTask *task, const char *action)
{
    bool is_question = g_str_equal(action, "capabilities") || g_str_equal(action, "describe");
    double timeout = task->measurement->timeout;
    return (RaPluginCall){
        .plugin = task->server ? task->server : task->plugin,
        .action = action,
        .request = task->request,
        .process = {.directory = study->plan->folder,
                    .environment = task->environment,
                    .timeout = is_question ? fmin(fmax(timeout, 5), QUESTION_SECONDS) : timeout},
    };
}

static bool check_description(const RaPlan *plan, const cJSON *description, GError **error)
{
    const cJSON *inputs = ra_json_get(description, "inputs");
    if (inputs && !ra_json_check_keys(
                      inputs, (const char *[]){"software", "workload", "model", NULL}, NULL, error))
        return ra_fail_at(error, "the plugin's inputs");
    for (const cJSON *section = inputs ? inputs->child : NULL; section; section = section->next) {
        if (!cJSON_IsObject(section))
            return ra_json_expected(section, "an object of the plugin's inputs", error);
        for (const cJSON *input = section->child; input; input = input->next) {
            if (!cJSON_IsString(input))
                return ra_json_expected(input, "a path among the plugin's inputs", error);
            g_autofree char *path = ra_plan_resolve(plan, input->valuestring);
            if (!g_file_test(path, G_FILE_TEST_EXISTS))
                return ra_fail(error, "%s: %s: there is no such file", input->string, path);
        }
    }
    return true;
}

bool ra_study_describe(const RaStudy *study, RaTask *task, GError **error)
{
    const RaPluginCall exchange = ra_study_exchange(study, task, "describe");
    g_clear_pointer(&task->description, cJSON_Delete);
    return (ra_exchange(study->supervisor, &exchange, &task->description, error) ==
                RA_REPLY_GIVEN &&
            check_description(study->plan, task->description, error)) ||
           ra_fail_at(error, "%s", task->label);
}

static char *find_plugin(const RaTask *task, const char *name, GError **error)
{
    g_autoptr(GTree) plugins = ra_plugins_find(g_environ_getenv(task->environment, "PATH"));
    char *path = g_strdup(g_tree_lookup(plugins, name));
    if (!path)
        ra_fail(error,
                "%s: there is no " RA_PLUGIN_PREFIX "%s beside reproaudit or on PATH. "
                "reproaudit plugins lists those there are",
                task->measurement->name, name);
    return path;
}

/* The server plugin starts the server, and passes each request on to the task's own. */
static bool add_server(const RaStudy *study, RaTask *task, const cJSON *capabilities,
                       GError **error)
{
    const cJSON *server = ra_json_get(ra_json_get(task->request, "settings"), "server");
    if (!server || cJSON_IsNull(server))
        return true;
    const char *key = ra_json_get_string(server, "key_env");
    if (key)
        ra_secrets_add(study->secrets, key, g_environ_getenv(task->environment, key));
    cJSON *client = cJSON_Duplicate(capabilities, true);
    cJSON_DeleteItemFromObjectCaseSensitive(client, "path");
    cJSON_AddStringToObject(client, "path", task->plugin);
    cJSON_AddItemToObject(task->request, "client", client);
    task->server = find_plugin(task, "server", error);
    return task->server;
}

/* `known` holds the capabilities of each plugin's file, so that each is asked once. */
static bool meet_plugin(const RaStudy *study, RaTask *task, cJSON *known, GError **error)
{
    task->plugin = find_plugin(task, task->measurement->plugin, error);
    if (!task->plugin)
        return false;
    if (!ra_json_get(known, task->plugin)) {
        RaProcess process = ra_study_exchange(study, task, "capabilities").process;
        cJSON_AddItemToObject(
            known, task->plugin,
            ra_exchange_capabilities(study->supervisor, task->plugin, process, error));
    }
    const cJSON *capabilities = ra_json_get(known, task->plugin);
    if (!capabilities || !add_server(study, task, capabilities, error))
        return false;
    task->prepares = ra_capabilities_have(capabilities, "prepare");
    return (!task->server && !ra_capabilities_have(capabilities, "describe")) ||
           ra_study_describe(study, task, error);
}

static bool is_below(const char *folder, const char *path)
{
    g_autofree char *outer = g_canonicalize_filename(folder, NULL);
    g_autofree char *inner = g_canonicalize_filename(path, NULL);
    return g_str_has_prefix(inner, outer) && inner[strlen(outer)] == '/';
}

/* If a side's own folders lack the program, both sides would run the next one on PATH, and pass. */
static bool check_path_is_used(const RaStudy *study, guint index, GError **error)
{
    const RaSide *side = &g_array_index(study->plan->sides, RaSide, index);
    g_autoptr(GPtrArray) folders = ra_plan_path(study->plan, side->overrides, error);
    for (guint i = index; i < study->tasks->len; i += study->plan->sides->len) {
        const RaTask *task = study->tasks->pdata[i];
        g_autoptr(GArray) inputs = ra_task_inputs(task, study->plan);
        if (!task->description)
            return true; /* there is no telling what it runs */
        for (guint j = 0; j < inputs->len; j++) {
            RaInput input = g_array_index(inputs, RaInput, j);
            g_autofree char *path = ra_plan_resolve(study->plan, input.path);
            for (guint k = 0; g_str_equal(input.section, "software") && k < folders->len; k++)
                if (is_below(folders->pdata[k], path))
                    return true;
        }
    }
    return folders->len == 0 || ra_fail(error,
                                        "gate: %s: path: no program that it would run is in %s. If "
                                        "one is started from a script, name it under \"code\"",
                                        side->id, (const char *)folders->pdata[0]);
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
    };
    study->history = ra_journal_state_new(study->tasks);
    study->policy = ra_plan_policy(plan, &study->policy_identity, error);
    study->supervisor = study->policy ? ra_supervisor_new(error) : NULL;
    if (!study->supervisor)
        return NULL;
    for (guint side = 0; side < plan->sides->len; side++)
        ra_secrets_learn(study->secrets, ((RaTask *)study->tasks->pdata[side])->environment);
    ra_secrets_learn_typed(study->secrets, plan->document);
    g_autoptr(cJSON) known = cJSON_CreateObject();
    bool ok = true;
    for (guint i = 0; ok && i < study->tasks->len; i++)
        ok = meet_plugin(study, study->tasks->pdata[i], known, error);
    for (guint side = 0; ok && side < plan->sides->len; side++)
        ok = check_path_is_used(study, side, error);
    return ok || ra_secrets_hide_in_error(study->secrets, error) ? g_steal_pointer(&study) : NULL;
}

void ra_study_free(RaStudy *study)
{
    g_clear_pointer(&study->supervisor, ra_supervisor_free);
    g_clear_pointer(&study->journal, ra_journal_close);
    ra_journal_state_free(study->history);
    g_ptr_array_unref(study->tasks);
    ra_secrets_free(study->secrets);
    ra_input_hashes_free(study->hashes);
    g_free(study->policy);
    g_free(study->policy_identity);
    g_free(study->folder);
    g_free(study->launches);
    cJSON_Delete(study->scans);
    g_clear_pointer(&study->nvml, ra_nvml_close);
    g_free(study);
}

static void list_lines(const RaStudy *study, const GPtrArray *lines, GString *out)
{
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = ra_secrets_hide(study->secrets, lines->pdata[i]);
        ra_text_append_visible(out, line);
        g_string_append_c(out, '\n');
    }
}

void ra_study_list_commands(const RaStudy *study, GString *out)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        g_autoptr(GPtrArray) preparation = ra_task_commands(task, "preparation");
        if (preparation->len > 0 && ra_tasks_leader(study->tasks, i) == task) {
            g_string_append_printf(out, "# before %s, unless it is in the cache\n", task->scope);
            list_lines(study, preparation, out);
        }
        g_autoptr(GPtrArray) commands = ra_task_commands(task, "commands");
        if (commands->len == 0)
            g_ptr_array_add(commands, ra_command_line((const char *[]){task->plugin, NULL}));
        g_string_append_printf(out, "# %s\n", task->label);
        list_lines(study, commands, out);
    }
}

RaGpuWatch *ra_study_take_gpus(const RaStudy *study, const RaTask *task, GError **error)
{
    g_autoptr(RaGpuWatch) watch = ra_gpu_watch_new(study->nvml, task->environment);
    for (guint tries = 0;; tries++) {
        const char *busy = NULL;
        if (!ra_interruption_check(error) || !ra_gpu_watch_take(watch, &busy, error))
            return NULL;
        if (!busy)
            return g_steal_pointer(&watch);
        if (tries == 0)
            ra_study_tell(study, RA_EVENT_NOTICE, "waiting for the %s, which another runner has",
                          busy);
        g_usleep(G_USEC_PER_SEC / 10);
    }
}

char *ra_study_add_folder(RaStudy *study, const char *label, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(label), "/", '-');
    g_autofree char *relative =
        g_strdup_printf("%s/%04u-%s", study->launches, ++study->launch_count, name);
    g_autofree char *path = g_build_filename(study->folder, relative, NULL);
    if (mkdir(path, 0777) == 0)
        return g_steal_pointer(&relative);
    ra_fail(error, "%s: cannot make this folder: %s", path, g_strerror(errno));
    return NULL;
}

cJSON *ra_study_variables(const RaStudy *study, const RaTask *task)
{
    const cJSON *const owners[] = {study->plan->document,
                                   g_array_index(study->plan->sides, RaSide, task->side).overrides};
    return ra_machine_variables(task->environment, owners);
}
