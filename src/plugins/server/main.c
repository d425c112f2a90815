/* reproaudit-plugin-server: provides a server to another plugin, the client, for one launch. */
#include "base/os/command_line.h"
#include "base/os/tail.h"
#include "formats/record/answers.h"
#include "plugins/server/client.h"
#include "plugins/server/http.h"
#include "plugins/server/ready.h"

#define LOG_NAME "server.log"
#define EXIT_WAIT_SECONDS 0.3 /* a client can fail just before the server's exit is visible */

static bool read_server(const RaRequest *request, bool picks_port, RaServer *server, GError **error)
{
    if (!ra_client_path(request))
        return ra_fail(error, "a plan cannot use the server plugin directly. Name the plugin that "
                              "measures, and give it a \"server\" setting");
    return ra_server_read(request, picks_port, server, error);
}

static void prepend_command(const GPtrArray *command, cJSON *answer, const char *key)
{
    ra_answer_add_command(answer, key, command);
    cJSON *list = ra_answer_list(answer, key);
    cJSON_InsertItemInArray(list, 0, cJSON_DetachItemFromArray(list, cJSON_GetArraySize(list) - 1));
}

static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(RaServer) server = {0};
    bool client_describes = ra_client_has_action(request, "describe");
    if (!read_server(request, /* picks_port */ false, &server, error) ||
        (client_describes &&
         !ra_client_call(request, &server.endpoint, &(RaChild){0}, answer, error)))
        return false;
    bool client_prepares = client_describes
                               ? cJSON_GetArraySize(ra_json_get(answer, "preparation")) > 0
                               : ra_client_has_action(request, "prepare");
    g_autoptr(GPtrArray) client = ra_command_new(ra_client_path(request));
    if (client_prepares && !client_describes)
        ra_answer_add_command(answer, "preparation", client);
    if (!server.command)
        return true;
    if (client_prepares)
        prepend_command(server.command, answer, "preparation");
    prepend_command(server.command, answer, "commands");
    return ra_server_add_inputs(&server, request->model, answer, error);
}

/* Adds a loopback host to no_proxy, for clients that honour http_proxy and for servers that send
 * requests to themselves. */
static void bypass_proxy(const char *url)
{
    g_autofree char *host = ra_http_loopback_host(url);
    const char *bypassed = g_getenv("no_proxy") ? g_getenv("no_proxy") : g_getenv("NO_PROXY");
    if (!host || g_strcmp0(bypassed, "*") == 0)
        return;
    g_autofree char *hosts = g_strjoin(",", host, bypassed && *bypassed ? bypassed : NULL, NULL);
    g_setenv("no_proxy", hosts, TRUE);
    g_setenv("NO_PROXY", hosts, TRUE);
}

static bool start_server(const RaRequest *request, const RaServer *server, const char *log,
                         RaChild *process, GError **error)
{
    /* Turn off the prompt cache, which changes log-probabilities. Use the environment variable,
     * because older builds reject the flag. */
    if (server->is_llama)
        g_setenv("LLAMA_ARG_CACHE_PROMPT", "0", FALSE);
    g_autofree char *line = ra_command_line((const char *const *)server->command->pdata);
    ra_tool_log(request, "$ %s >" LOG_NAME " 2>&1 &", line);
    return ra_tool_start(log, server->command, &process->id, error);
}

static bool report_exit(const RaChild *process, bool was_ready, const char *log, cJSON *answer,
                        GError **error)
{
    g_autofree char *tail = ra_tail_read(log);
    bool is_port_taken =
        g_regex_match_simple("(?i)address already in use|couldn't bind", tail, 0, 0);
    g_autofree char *exit_text = ra_child_describe_exit(process);
    g_autofree char *quote = ra_tail_last_line(log);
    ra_fail(error, "the server died %s: %s. " LOG_NAME " %s%s",
            was_ready ? "during the measurement" : "before it was healthy", exit_text,
            quote ? "ends: " : "has no output from the server", quote ? quote : "");
    /* Retry only if another program took the port. Any other exit may be caused by the model or
     * build that is being measured. */
    cJSON_DeleteItemFromObjectCaseSensitive(answer, "retry");
    return !was_ready && is_port_taken && ra_answer_fail_retryable(answer);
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

/* Runs that differ in server_ctx are not compared. But llama-server divides its context among its
 * slots, and a context that is too small shows in the answers. So if they are all that is measured,
 * the size gets a name that lets the sides differ in -c and -np. */
static void allow_other_context_size(cJSON *context, const cJSON *answer)
{
    cJSON *settings = cJSON_GetObjectItemCaseSensitive(context, "settings");
    if (ra_json_get(answer, RA_ANSWERS_KEY) && !ra_json_get(answer, "results") &&
        !ra_json_get(answer, "files"))
        cJSON_AddItemToObject(settings, "server_slot_size",
                              cJSON_DetachItemFromObjectCaseSensitive(settings, "server_ctx"));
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
        if (!start_server(request, server, log, process, error))
            return false;
        cJSON_AddStringToObject(ra_answer_object(context, "logs"), "server", log);
    }
    bool is_ready = ra_server_wait_ready(server, process, request->model, context, error);
    bool ok = is_ready && ra_client_call(request, &server->endpoint, process, answer, error);
    if (server->command && (!ok || lists_failures(answer))) {
        double deadline = ra_monotonic_seconds() + EXIT_WAIT_SECONDS;
        while (!ra_child_has_exited(process) && ra_monotonic_seconds() < deadline)
            ra_poll_sleep();
    }
    /* If the server exited, report that in place of the client's error, which it caused. */
    if (ra_child_has_exited(process) && !ra_stop_was_requested()) {
        g_clear_error(error);
        return report_exit(process, is_ready, log, answer, error);
    }
    allow_other_context_size(context, answer);
    add_context(context, answer);
    return ok;
}

static bool run_with_server(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(RaServer) server = {0};
    if (!read_server(request, /* picks_port */ true, &server, error))
        return false;
    bypass_proxy(server.endpoint.url);
    RaChild process = {0};
    if (!server.command)
        return use_server(request, &server, &process, answer, error);
    ra_children_supervise();
    bool ok = use_server(request, &server, &process, answer, error);
    g_autoptr(GError) stop_error = NULL;
    if (ra_children_stop(&process, server.stop_seconds, &stop_error))
        return ok;
    ra_tool_log(request, "%s", stop_error->message);
    /* Keep an earlier failure as the reason, since it is more likely the root cause. */
    if (!ok || lists_failures(answer))
        return ok;
    return ra_fail(error, "%s", stop_error->message);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    static const RaPlugin plugin = {
        .summary = "Runs the server of any measurement that has a \"server\" setting.",
        .describe = describe,
        .prepare = run_with_server,
        .launch = run_with_server,
    };
    return ra_plugin_main(&plugin, argc);
}
