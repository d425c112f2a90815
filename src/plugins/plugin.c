#include "plugins/plugin.h"

#include "base/json/print.h"
#include "base/os/output.h"
#include "base/text.h"
#include "plugins/protocol.h"

cJSON *ra_answer_object(cJSON *answer, const char *key)
{
    cJSON *object = cJSON_GetObjectItemCaseSensitive(answer, key);
    return object ? object : cJSON_AddObjectToObject(answer, key);
}

cJSON *ra_answer_list(cJSON *answer, const char *key)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(answer, key);
    return list ? list : cJSON_AddArrayToObject(answer, key);
}

void ra_answer_move_members(cJSON *answer, cJSON *object)
{
    while (object->child) {
        cJSON *member = cJSON_DetachItemViaPointer(object, object->child);
        cJSON_AddItemToObject(answer, member->string, member);
    }
}

void ra_answer_add_input(cJSON *answer, const char *section, const char *name, const char *path)
{
    cJSON *inputs = ra_answer_object(ra_answer_object(answer, "inputs"), section);
    if (!ra_json_get(inputs, name))
        cJSON_AddStringToObject(inputs, name, path);
}

bool ra_answer_add_inputs(cJSON *answer, const char *section, const cJSON *settings,
                          const char *key, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!ra_json_read_words(settings, key, paths, error))
        return false;
    /* Name inputs by position, so that base and head match even if their file names differ. */
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_strdup_printf("%s_%u", key, i + 1);
        ra_answer_add_input(answer, section, name, paths->pdata[i]);
    }
    return true;
}

void ra_answer_add_command(cJSON *answer, const char *key, const GPtrArray *words)
{
    const char *const *strings = (const char *const *)words->pdata;
    cJSON_AddItemToArray(ra_answer_list(answer, key),
                         cJSON_CreateStringArray(strings, (int)g_strv_length((char **)strings)));
}

void ra_answer_add_file(cJSON *answer, const char *path)
{
    cJSON_AddItemToArray(ra_answer_list(answer, "files"), cJSON_CreateString(path));
}

bool ra_answer_fail_retryable(cJSON *answer)
{
    cJSON_AddTrueToObject(answer, "retry");
    return false;
}

static void add_capabilities(const RaPlugin *plugin, cJSON *answer)
{
    const char *const actions[] = {"describe", "launch", "prepare"};
    cJSON_AddNumberToObject(answer, "protocol", RA_PROTOCOL);
    cJSON_AddStringToObject(answer, "summary", plugin->summary);
    cJSON_AddItemToObject(answer, "actions",
                          cJSON_CreateStringArray(actions, plugin->prepare ? 3 : 2));
}

static RaEndpoint read_endpoint(const cJSON *endpoint)
{
    return (RaEndpoint){
        .url = ra_json_get_string(endpoint, "url"),
        .api_url = ra_json_get_string(endpoint, "api_url"),
        .port = ra_json_get_string(endpoint, "port"),
        .model = ra_json_get_string(endpoint, "model"),
        .key_env = ra_json_get_string(endpoint, "key_env"),
        .engine = ra_json_get_string(endpoint, "engine"),
    };
}

static bool handle_request(const RaPlugin *plugin, cJSON *answer, GError **error)
{
    g_autofree char *text = ra_text_read("-", NULL, error);
    g_autoptr(cJSON) document = text ? ra_json_parse(text, 1, error) : NULL;
    if (!document)
        return ra_fail_at(error, "the request");
    const char *name = ra_json_get_string(document, "action");
    if (g_strcmp0(name, "capabilities") == 0) {
        add_capabilities(plugin, answer);
        return true;
    }
    if (ra_json_get_number(document, "protocol") != RA_PROTOCOL)
        return ra_fail(error, "this plugin supports only protocol %d", RA_PROTOCOL);
    RaAction *action = g_strcmp0(name, "describe") == 0  ? plugin->describe
                       : g_strcmp0(name, "prepare") == 0 ? plugin->prepare
                       : g_strcmp0(name, "launch") == 0  ? plugin->launch
                                                         : NULL;
    const RaRequest request = {
        .document = document,
        .settings = ra_json_get(document, "settings"),
        .prepared = ra_json_get(document, "prepared"),
        .model = ra_json_get_string(document, "model"),
        .reference = ra_json_get_string(document, "reference"),
        .folder = ra_json_get_string(document, "folder"),
        .log = ra_json_get_string(document, "log"),
        .endpoint = read_endpoint(ra_json_get(document, "endpoint")),
    };
    if (!action || !cJSON_IsObject(request.settings) || !request.folder || !request.log)
        return ra_fail(error, "the request needs settings, a folder, a log and a known action");
    /* The server plugin removes "server" before it calls this plugin. The key arrives here only as
     * null, which means no server. */
    static const char *const common[] = {"server", NULL};
    if (plugin->settings && !ra_json_check_keys(request.settings, plugin->settings, common, error))
        return ra_fail_at(error, "settings");
    return action(&request, answer, error);
}

int ra_plugin_main(const RaPlugin *plugin, int argument_count)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (argument_count > 1) {
        g_string_printf(out,
                        "%s\nThis plugin is started by reproaudit run, and takes no arguments.\n",
                        plugin->summary);
        return !ra_output_write("-", out, NULL);
    }
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    if (!handle_request(plugin, answer, &error)) {
        bool may_retry = ra_answer_may_retry(answer);
        cJSON_Delete(answer);
        answer = cJSON_CreateObject();
        g_autofree char *message = g_utf8_make_valid(error->message, -1);
        cJSON_AddStringToObject(answer, "error", message);
        cJSON_AddBoolToObject(answer, "retry", may_retry);
    }
    ra_json_print(out, answer, 1);
    return !ra_output_write("-", out, NULL);
}
