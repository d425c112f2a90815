#include "plugins/server/ready.h"

#include "base/json/print.h"
#include "base/number.h"
#include "base/text.h"
#include "plugins/server/http.h"

#define QUESTION_SECONDS 30 /* SGLang generates a token to answer /health */

static RaHttpRequest question(const RaServer *server, const char *base, const char *path)
{
    return (RaHttpRequest){.base = base,
                           .path = path,
                           .key_env = server->endpoint.key_env,
                           .timeout = QUESTION_SECONDS,
                           .is_cancelled = ra_children_are_interrupted};
}

/* Waiting does not mend a wrong key or a wrong path. */
static bool may_mend(long status)
{
    return status == 0 || status == 408 || status == 429 || status >= 500;
}

static bool ask_until(const RaServer *server, RaChild *process, RaHttpRequest request,
                      double deadline, RaHttpReply *reply, GError **error)
{
    /* The port of one that we started differs by launch, and like failures are counted as one. */
    const char *base = server->command ? "" : request.base;
    for (guint pauses = 1;; pauses = MIN(pauses + 1, 25)) {
        g_autoptr(GError) cause = NULL;
        request.timeout = CLAMP(deadline - ra_children_clock(), 1, QUESTION_SECONDS);
        bool ok = ra_http_send(&request, reply, &cause);
        if (ra_child_has_ended(process) || ra_children_are_interrupted())
            return ra_fail(error, "interrupted");
        if (ok)
            return true;
        if (!may_mend(reply->status))
            return ra_fail(error, "the server refused %s%s: %s", base, request.path,
                           cause->message);
        if (ra_children_clock() >= deadline)
            return ra_fail(
                error, "the server was not healthy within its start_timeout of %s: %s%s: %s",
                ra_number_duration(server->start_seconds).text, base, request.path, cause->message);
        for (guint i = 0; i < pauses; i++)
            ra_children_pause();
    }
}

/* llama-server answers under any name, so a reply to a request proves nothing. */
static bool find_model(RaServer *server, const char *listing, GError **error)
{
    g_autoptr(cJSON) document = ra_json_parse(listing, 1, NULL);
    const cJSON *models = ra_json_get(document, "data");
    if (!cJSON_IsArray(models))
        return ra_fail(error, "the server's /models is not a list of models as OpenAI gives it");
    g_autoptr(GString) others = g_string_new(NULL);
    for (const cJSON *model = models->child; model; model = model->next) {
        const char *name = ra_json_get_string(model, "id");
        const char *owner = ra_json_get_string(model, "owned_by");
        if (g_strcmp0(name, server->endpoint.model) == 0) {
            server->endpoint.engine = owner ? g_string_chunk_insert(server->strings, owner) : NULL;
            return true;
        }
        if (name)
            g_string_append_printf(others, "%s\"%s\"", others->len ? ", " : "", name);
    }
    g_autofree char *some = ra_text_shorten(others->len ? others->str : "nothing", 300);
    return ra_fail(error, "the server does not serve \"%s\", but %s%s", server->endpoint.model,
                   some, server->command ? "" : ". If that is the same model, say so in aliases");
}

/* A name is only a label, but llama-server also says which file it loaded. */
static bool read_properties(const RaServer *server, const char *model, cJSON *context,
                            GError **error)
{
    const RaHttpRequest request = question(server, server->endpoint.url, "/props");
    g_auto(RaHttpReply) reply = {0};
    g_autoptr(cJSON) properties =
        ra_http_send(&request, &reply, NULL) ? ra_json_parse(reply.body, 1, NULL) : NULL;
    const char *loaded = ra_json_get_string(properties, "model_path");
    if (server->is_llama && g_strcmp0(loaded, model) != 0)
        return ra_fail(error, "the server was to load %s, but its /props names %s", model,
                       loaded ? loaded : "no file");
    ra_json_add_string(ra_answer_object(context, "software"), "server_build",
                       ra_json_get_string(properties, "build_info"));
    ra_json_add_number(
        ra_answer_object(context, "settings"), "server_ctx",
        ra_json_get_number(ra_json_get(properties, "default_generation_settings"), "n_ctx"));
    return true;
}

bool ra_server_await(RaServer *server, RaChild *process, const char *model, cJSON *context,
                     GError **error)
{
    const RaEndpoint *endpoint = &server->endpoint;
    double deadline = ra_children_clock() + server->start_seconds;
    g_auto(RaHttpReply) reply = {0};
    if (server->health &&
        !ask_until(server, process, question(server, endpoint->url, server->health), deadline,
                   &reply, error))
        return false;
    if (!ask_until(server, process, question(server, endpoint->api_url, "/models"), deadline,
                   &reply, error) ||
        !find_model(server, reply.body, error))
        return false;
    if (!server->command)
        cJSON_AddStringToObject(ra_answer_object(context, "model"), "served_as", endpoint->model);
    bool is_llama = server->is_llama || g_strcmp0(endpoint->engine, RA_LLAMA_ENGINE) == 0;
    return !is_llama || read_properties(server, model, context, error);
}
