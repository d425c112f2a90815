/* reproaudit-plugin-server: gives another plugin a server for the length of one launch. */
#include "base/os/command_line.h"
#include "base/os/tail.h"
#include "plugins/server/client.h"
#include "plugins/server/http.h"
#include "plugins/server/ready.h"

#define LOG_NAME "server.log"
#define DEATH_SECONDS 0.3 /* a client may on_event of a server's death before we do */

static bool read_server(const RaRequest *request, bool is_real, RaServer *server, GError **error)
{
    if (!ra_client_path(request))
        return ra_fail(error, "a plan does not name this plugin. Name the one that measures, and "
                              "give it a \"server\" setting");
    return ra_server_read(request, is_real, server, error);
}

static void put_first(const GPtrArray *command, cJSON *answer, const char *key)
{
    ra_answer_command(answer, key, command);
    cJSON *list = ra_answer_list(answer, key);
    cJSON_InsertItemInArray(list, 0, cJSON_DetachItemFromArray(list, cJSON_GetArraySize(list) - 1));
}

static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(RaServer) server = {0};
    bool describes = ra_client_has_action(request, "describe");
    if (!read_server(request, false, &server, error) ||
        (describes && !ra_client_ask(request, &server.endpoint, &(RaChild){0}, answer, error)))
        return false;
    bool prepares = describes ? cJSON_GetArraySize(ra_json_get(answer, "preparation")) > 0
                              : ra_client_has_action(request, "prepare");
    g_autoptr(GPtrArray) client = ra_command_new(ra_client_path(request));
    if (prepares && !describes)
        ra_answer_command(answer, "preparation", client);
    if (!server.command)
        return true;
    if (prepares)
        put_first(server.command, answer, "preparation");
    put_first(server.command, answer, "commands");
    return ra_server_name_inputs(&server, request->model, answer, error);
}

/* For clients, and servers that call themselves, which follow http_proxy. */
static void bypass_proxy(const char *url)
{
    g_autofree char *host = ra_http_loopback_host(url);
    const char *before = g_getenv("no_proxy") ? g_getenv("no_proxy") : g_getenv("NO_PROXY");
    if (!host || g_strcmp0(before, "*") == 0)
        return;
    g_autofree char *hosts = g_strjoin(",", host, before && *before ? before : NULL, NULL);
    g_setenv("no_proxy", hosts, TRUE);
    g_setenv("NO_PROXY", hosts, TRUE);
}

static bool start(const RaRequest *request, const RaServer *server, const char *log,
                  RaChild *process, GError **error)
{
    /* That cache changes log-probabilities. Older builds would refuse the flag. */
    if (server->is_llama)
        g_setenv("LLAMA_ARG_CACHE_PROMPT", "0", FALSE);
    g_autofree char *line = ra_command_line((const char *const *)server->command->pdata);
    ra_tool_note(request, "$ %s >" LOG_NAME " 2>&1 &", line);
    return ra_tool_start(log, server->command, &process->id, error);
}

static bool report_death(const RaChild *process, bool was_ready, const char *log, cJSON *answer,
                         GError **error)
{
    g_autofree char *tail = ra_tail_read(log);
    bool lost_port = g_regex_match_simple("(?i)address already in use|couldn't bind", tail, 0, 0);
    g_autofree char *ending = ra_child_ending(process);
    g_autofree char *quote = ra_tail_last_line(log);
    ra_fail(error, "the server died %s: %s. " LOG_NAME " %s%s",
            was_ready ? "during the measurement" : "before it was healthy", ending,
            quote ? "ends: " : "has nothing from it", quote ? quote : "");
    /* Only losing the port to another program says nothing about what is measured. */
    cJSON_DeleteItemFromObjectCaseSensitive(answer, "retry");
    return !was_ready && lost_port && ra_answer_retry(answer);
}

static void add_context(const cJSON *context, cJSON *answer)
{
    for (const cJSON *section = context->child; section; section = section->next) {
        cJSON *target = ra_answer_object(answer, section->string);
        for (const cJSON *field = section->child; field; field = field->next)
            if (cJSON_IsObject(target) && !ra_json_get(target, field->string))
                cJSON_AddItemToObject(target, field->string, cJSON_Duplicate(field, true));
    }
}

static bool lists_failures(const cJSON *answer)
{
    return cJSON_GetArraySize(ra_json_get(answer, "failures")) > 0;
}

static bool use_server(const RaRequest *request, RaServer *server, RaChild *process, cJSON *answer,
                       GError **error)
{
    g_autoptr(cJSON) context = cJSON_CreateObject();
    g_autofree char *log = g_build_filename(request->folder, LOG_NAME, NULL);
    if (server->command) {
        if (!start(request, server, log, process, error))
            return false;
        cJSON_AddStringToObject(ra_answer_object(context, "logs"), "server", log);
    }
    bool is_ready = ra_server_await(server, process, request->model, context, error);
    bool ok = is_ready && ra_client_ask(request, &server->endpoint, process, answer, error);
    if (server->command && (!ok || lists_failures(answer))) {
        double deadline = ra_children_clock() + DEATH_SECONDS;
        while (!ra_child_has_ended(process) && ra_children_clock() < deadline)
            ra_children_pause();
    }
    /* That is the cause, whatever the client made of it. */
    if (ra_child_has_ended(process) && !ra_children_are_interrupted()) {
        g_clear_error(error);
        return report_death(process, is_ready, log, answer, error);
    }
    add_context(context, answer);
    return ok;
}

static bool serve(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(RaServer) server = {0};
    if (!read_server(request, true, &server, error))
        return false;
    bypass_proxy(server.endpoint.url);
    RaChild process = {0};
    if (!server.command)
        return use_server(request, &server, &process, answer, error);
    ra_children_take_charge();
    bool ok = use_server(request, &server, &process, answer, error);
    g_autoptr(GError) lingering = NULL;
    if (ra_children_stop(&process, server.stop_seconds, &lingering))
        return ok;
    ra_tool_note(request, "%s", lingering->message);
    /* An earlier failure is the likelier cause, and stays the reason. */
    if (!ok || lists_failures(answer))
        return ok;
    return ra_fail(error, "%s", lingering->message);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    static const RaPlugin plugin = {
        .summary = "Runs the server of any measurement that has a \"server\" setting.",
        .describe = describe,
        .prepare = serve,
        .launch = serve,
    };
    return ra_plugin_serve(&plugin, argc);
}
