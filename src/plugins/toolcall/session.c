#include "plugins/toolcall/session.h"

#include "plugins/server/http.h"
#include "plugins/toolcall/chat.h"

enum {
    MAX_TRIES = 4,         /* for one request, while the server is busy */
    MAX_WAIT_SECONDS = 60, /* between tries */
    MAX_UNANSWERED = 3,    /* consecutive unanswered cases before the rest are skipped */
};

static bool check_object(const cJSON *settings, const char *key, GError **error)
{
    const cJSON *node = ra_json_get(settings, key);
    return !node || cJSON_IsObject(node) || ra_json_expected(node, "an object", error) ||
           ra_fail_at(error, "%s", key);
}

static bool add_decoding_settings(const cJSON *settings, cJSON *common, GError **error)
{
    guint seed = 1234;
    guint max_tokens = 4096;
    bool is_parallel = true;
    double temperature = 0;
    const cJSON *given = ra_json_get(settings, "temperature");
    if (given && !(ra_json_number(given, &temperature) && temperature >= 0 && temperature <= 2))
        return ra_json_expected(given, "a temperature from 0 to 2", error);
    if (!ra_json_read_count(settings, "seed", 0, G_MAXINT, &seed, error) ||
        !ra_json_read_count(settings, "max_tokens", 1, G_MAXINT, &max_tokens, error) ||
        !ra_json_read_bool(settings, "parallel_tool_calls", &is_parallel, error) ||
        !check_object(settings, "chat_template_kwargs", error))
        return false;
    cJSON_AddNumberToObject(common, "seed", seed);
    cJSON_AddNumberToObject(common, "temperature", temperature);
    cJSON_AddNumberToObject(common, "max_tokens", max_tokens);
    cJSON_AddBoolToObject(common, "parallel_tool_calls", is_parallel);
    cJSON_AddItemToObject(common, "chat_template_kwargs",
                          cJSON_Duplicate(ra_json_get(settings, "chat_template_kwargs"), true));
    return true;
}

/* Applies the "body" setting. A null value removes a member, for servers that reject it. */
static bool add_body(const cJSON *settings, cJSON *common, GError **error)
{
    static const char *const reserved[] = {"model", "messages", "tools", "stream", "n", NULL};
    const cJSON *body = ra_json_get(settings, "body");
    if (!check_object(settings, "body", error))
        return false;
    for (const cJSON *node = body ? body->child : NULL; node; node = node->next) {
        if (g_strv_contains(reserved, node->string) ||
            (ra_json_get(common, node->string) && !cJSON_IsNull(node)))
            return ra_fail(error, "body: %s is set by the plugin. Remove it from body",
                           node->string);
        cJSON_DeleteItemFromObjectCaseSensitive(common, node->string);
        if (!cJSON_IsNull(node))
            cJSON_AddItemToObject(common, node->string, cJSON_Duplicate(node, true));
    }
    return true;
}

bool ra_session_open(const RaRequest *request, RaSession *session, GError **error)
{
    *session =
        (RaSession){.endpoint = request->endpoint, .common = cJSON_CreateObject(), .timeout = 600};
    if (!request->endpoint.api_url || !request->endpoint.model)
        return ra_fail(error, "toolcall needs a \"server\" setting: {} starts llama-server, and "
                              "{\"url\": ...} names a server that is running");
    cJSON_AddStringToObject(session->common, "model", request->endpoint.model);
    /* With the prompt cache on, a reply depends on the earlier requests. */
    if (g_strcmp0(request->endpoint.engine, RA_LLAMA_ENGINE) == 0)
        cJSON_AddFalseToObject(session->common, "cache_prompt");
    return ra_json_read_seconds(request->settings, "request_timeout", &session->timeout, error) &&
           add_decoding_settings(request->settings, session->common, error) &&
           add_body(request->settings, session->common, error);
}

void ra_session_clear(RaSession *session)
{
    g_clear_pointer(&session->common, cJSON_Delete);
}

static bool is_busy(const RaHttpReply *reply)
{
    return reply->status == 429 || reply->status == 503;
}

bool ra_session_send(RaSession *session, const RaCase *item, cJSON *entry, GError **error)
{
    if (session->unanswered_count >= MAX_UNANSWERED)
        return ra_fail(error, "not sent, since the server has stopped answering");
    g_autofree char *json = ra_chat_request(item, session->common);
    const RaHttpRequest request = {.base = session->endpoint.api_url,
                                   .path = "/chat/completions",
                                   .key_env = session->endpoint.key_env,
                                   .json = json,
                                   .timeout = session->timeout};
    g_auto(RaHttpReply) reply = {0};
    bool ok = ra_http_send(&request, &reply, error);
    for (guint tries = 1; is_busy(&reply) && tries < MAX_TRIES; tries++) {
        double seconds = CLAMP(reply.retry_after, 1 << (tries - 1), MAX_WAIT_SECONDS);
        g_usleep((gulong)(seconds * G_USEC_PER_SEC));
        g_clear_error(error);
        ok = ra_http_send(&request, &reply, error);
    }
    session->unanswered_count =
        reply.status == 0 || is_busy(&reply) ? session->unanswered_count + 1 : 0;
    return ok && ra_chat_read_reply(reply.body, entry, error);
}
