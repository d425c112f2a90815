#include "launch/setup/plugins.h"

#include "base/json/members.h"
#include "base/os/folder.h"
#include "launch/process/plugin_search.h"
#include "launch/setup/own_programs.h"
#include "plugins/protocol.h"

#define MIN_QUERY_SECONDS 5
#define MAX_QUERY_SECONDS 60

/* "capabilities" and "describe" measure nothing, so they get a short timeout. */
static RaPluginCall new_query(const RaTask *task, const char *action)
{
    RaPluginCall call = ra_task_plugin_call(task, action);
    call.process.timeout = CLAMP(call.process.timeout, MIN_QUERY_SECONDS, MAX_QUERY_SECONDS);
    return call;
}

static bool check_description(const RaTask *task, GError **error)
{
    const cJSON *inputs = ra_json_get(task->description, "inputs");
    if (inputs && !ra_json_check_keys(
                      inputs, (const char *[]){"software", "workload", "model", NULL}, NULL, error))
        return ra_fail_at(error, "the plugin's inputs");
    for (const cJSON *section = inputs ? inputs->child : NULL; section; section = section->next) {
        if (!cJSON_IsObject(section))
            return ra_json_expected(section, "an object of the plugin's inputs", error);
        for (const cJSON *input = section->child; input; input = input->next) {
            if (!cJSON_IsString(input))
                return ra_json_expected(input, "a path among the plugin's inputs", error);
            g_autofree char *path = ra_path_resolve(task->folder, input->valuestring);
            if (!g_file_test(path, G_FILE_TEST_EXISTS))
                return ra_fail(error, "%s: %s: there is no such file", input->string, path);
        }
    }
    return true;
}

bool ra_study_describe(const RaStudy *study, RaTask *task, GError **error)
{
    const RaPluginCall call = new_query(task, "describe");
    g_clear_pointer(&task->description, cJSON_Delete);
    return (ra_call_plugin(study->supervisor, &call, &task->description, error) == RA_CALL_OK &&
            check_description(task, error)) ||
           ra_fail_at(error, "%s", task->label);
}

static char *find_plugin(const RaTask *task, const char *name, GError **error)
{
    g_autoptr(GTree) plugins = ra_plugins_find(g_environ_getenv(task->environment, "PATH"));
    char *path = g_strdup(g_tree_lookup(plugins, name));
    if (!path)
        ra_fail(error,
                "%s: there is no " RA_PLUGIN_PREFIX "%s in reproaudit's folder or on PATH. "
                "To list the plugins, run: reproaudit plugins",
                task->measurement->name, name);
    return path;
}

/* If the settings have a "server", the runner calls the server plugin. That plugin starts the
 * server and forwards each request to the task's own plugin, which is the "client". */
static bool route_through_server(const RaStudy *study, RaTask *task, const cJSON *capabilities,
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
    task->server_plugin = find_plugin(task, "server", error);
    return task->server_plugin;
}

/* `cache` maps a plugin's path to its capabilities, so that each plugin is asked only once. */
static bool set_up_task(const RaStudy *study, RaTask *task, cJSON *cache, GError **error)
{
    task->plugin = find_plugin(task, task->measurement->plugin, error);
    if (!task->plugin)
        return false;
    if (!ra_json_get(cache, task->plugin)) {
        RaProcess process = new_query(task, "capabilities").process;
        cJSON_AddItemToObject(cache, task->plugin,
                              ra_ask_capabilities(study->supervisor, task->plugin, process, error));
    }
    const cJSON *capabilities = ra_json_get(cache, task->plugin);
    if (!capabilities || !route_through_server(study, task, capabilities, error))
        return false;
    task->can_prepare = ra_capabilities_have(capabilities, "prepare");
    return (!task->server_plugin && !ra_capabilities_have(capabilities, "describe")) ||
           ra_study_describe(study, task, error);
}

bool ra_study_find_plugins(const RaStudy *study, GError **error)
{
    g_autoptr(cJSON) cache = cJSON_CreateObject();
    for (guint i = 0; i < study->tasks->len; i++)
        if (!set_up_task(study, study->tasks->pdata[i], cache, error))
            return false;
    for (guint i = 0; i < study->plan->runs->len; i++)
        if (!ra_check_own_programs_are_used(study, i, error))
            return false;
    return true;
}
