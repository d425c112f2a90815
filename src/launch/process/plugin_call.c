#include "launch/process/plugin_call.h"

#include "base/json/print.h"
#include "base/os/folder.h"
#include "base/os/own_program.h"
#include "base/os/tail.h"
#include "base/text.h"
#include "plugins/protocol.h"

#include <string.h>

bool ra_plugin_is_shipped(const char *plugin)
{
    g_autofree char *ours = ra_own_sibling("");
    g_autofree char *folder = g_path_get_dirname(plugin);
    return g_str_equal(ours, folder);
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

static void find_in(const char *folder, GTree *plugins)
{
    g_autoptr(GDir) listing = *folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(file, RA_PLUGIN_PREFIX))
            continue;
        const char *name = file + strlen(RA_PLUGIN_PREFIX);
        g_autofree char *path = g_build_filename(folder, file, NULL);
        if (!g_tree_lookup(plugins, name) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            g_tree_insert(plugins, g_strdup(name), g_canonicalize_filename(path, NULL));
    }
}

GTree *ra_plugins_find(const char *path)
{
    GTree *plugins = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_autofree char *ours = ra_own_sibling("");
    find_in(ours, plugins);
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        find_in(*folder, plugins);
    return plugins;
}

static bool write_request(const RaPluginCall *exchange, const char *folder, const char *path,
                          GError **error)
{
    g_autoptr(cJSON) request =
        exchange->request ? cJSON_Duplicate(exchange->request, true) : cJSON_CreateObject();
    /* A description holds for every launch, so it gets a placeholder for their folders. */
    const char *shown = exchange->folder ? folder : "{folder}";
    g_autofree char *log = g_build_filename(shown, RA_LOG_NAME, NULL);
    cJSON_AddNumberToObject(request, "protocol", RA_PROTOCOL);
    cJSON_AddStringToObject(request, "action", exchange->action);
    cJSON_AddStringToObject(request, "folder", shown);
    cJSON_AddStringToObject(request, "log", log);
    g_autoptr(GString) text = g_string_new(NULL);
    ra_json_print(text, request, 0);
    return g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                    0666, error);
}

static RaReply read_answer(const char *path, cJSON **answer, GError **error)
{
    g_autofree char *text = ra_text_read(path, NULL, error);
    g_autoptr(cJSON) document = text ? ra_json_parse(text, 1, error) : NULL;
    if (!document ||
        (!cJSON_IsObject(document) && !ra_json_expected(document, "an object", error))) {
        ra_fail_at(error, "the plugin's answer is unreadable");
        return RA_REPLY_SHAKY;
    }
    if (!ra_answer_check(document, error))
        return ra_answer_may_retry(document) ? RA_REPLY_SHAKY : RA_REPLY_FAILED;
    *answer = g_steal_pointer(&document);
    return RA_REPLY_GIVEN;
}

static RaReply exchange_in(const RaSupervisor *supervisor, const RaPluginCall *exchange,
                           const char *folder, cJSON **answer, GError **error)
{
    g_autofree char *input = g_build_filename(folder, "request.json", NULL);
    g_autofree char *output = g_build_filename(folder, "answer.json", NULL);
    g_autofree char *log = g_build_filename(folder, RA_LOG_NAME, NULL);
    if (!write_request(exchange, folder, input, error))
        return RA_REPLY_ABORTED;
    RaProcess process = exchange->process;
    process.command = (const char *const[]){exchange->plugin, NULL};
    process.input = input;
    process.output = output;
    process.log = log;
    RaEnding ending = ra_process_run(supervisor, &process, error);
    if (ending == RA_ENDING_SUCCESS)
        return read_answer(output, answer, error);
    if (ending == RA_ENDING_ABORTED)
        return RA_REPLY_ABORTED;
    if (ending == RA_ENDING_STOPPED)
        return RA_REPLY_FAILED;
    /* Unless it said why, the fault is the plugin's and not that of what it measures. */
    g_autoptr(cJSON) ignored = NULL;
    g_autoptr(GError) reason = NULL;
    if (read_answer(output, &ignored, &reason) == RA_REPLY_FAILED) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&reason));
        return RA_REPLY_FAILED;
    }
    ra_fail_at(error, "the plugin failed");
    return RA_REPLY_SHAKY;
}

RaReply ra_exchange(const RaSupervisor *supervisor, const RaPluginCall *exchange, cJSON **answer,
                    GError **error)
{
    if (exchange->folder)
        return exchange_in(supervisor, exchange, exchange->folder, answer, error);
    g_autofree char *folder = g_dir_make_tmp("reproaudit-XXXXXX", error);
    if (!folder)
        return RA_REPLY_ABORTED;
    RaReply reply = exchange_in(supervisor, exchange, folder, answer, error);
    g_autofree char *log = g_build_filename(folder, RA_LOG_NAME, NULL);
    if (reply != RA_REPLY_GIVEN)
        ra_tail_quote(log, error);
    ra_folder_remove(folder);
    return reply;
}

cJSON *ra_exchange_capabilities(const RaSupervisor *supervisor, const char *plugin,
                                RaProcess process, GError **error)
{
    const RaPluginCall exchange = {.plugin = plugin, .action = "capabilities", .process = process};
    g_autoptr(cJSON) answer = NULL;
    if (ra_exchange(supervisor, &exchange, &answer, error) == RA_REPLY_GIVEN) {
        if (ra_json_get_number(answer, "protocol") == RA_PROTOCOL)
            return g_steal_pointer(&answer);
        ra_fail(error, "it does not answer with \"protocol\": %d", RA_PROTOCOL);
    }
    ra_fail_at(error, "%s: asked for its capabilities", plugin);
    return NULL;
}
