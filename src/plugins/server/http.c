#include "plugins/server/http.h"

#include "base/text.h"

#include <curl/curl.h>

enum { MAX_REPLY_MIB = 16, MAX_QUOTE_LENGTH = 300 };

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

void ra_http_reply_clear(RaHttpReply *reply)
{
    g_free(reply->body);
    *reply = (RaHttpReply){0};
}

bool ra_http_check_key(const char *key_env, GError **error)
{
    const char *key = g_getenv(key_env);
    /* Do not print the name: the user may have put the key itself there by mistake. */
    if (!key || !*key)
        return ra_fail(error, "key_env: the variable of that name is not set, or is empty");
    for (const char *at = key; *at; at++)
        if (!g_ascii_isgraph(*at))
            return ra_fail(error,
                           "key_env: the value of %s contains whitespace or a character that is "
                           "not printable ASCII",
                           key_env);
    return true;
}

char *ra_http_loopback_host(const char *url)
{
    g_autofree char *host = NULL;
    bool is_loopback =
        g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
        g_regex_match_simple("^((.+\\.)?localhost|127(\\.[0-9]+){3}|0\\.0\\.0\\.0|::1)$", host,
                             G_REGEX_CASELESS, 0);
    return is_loopback ? g_steal_pointer(&host) : NULL;
}

static size_t append_to_body(char *bytes, G_GNUC_UNUSED size_t item_size, size_t count, void *data)
{
    GString *body = data;
    if (body->len + count > (size_t)MAX_REPLY_MIB << 20)
        return 0;
    g_string_append_len(body, bytes, (gssize)count);
    return count;
}

static int check_cancelled(void *data, G_GNUC_UNUSED curl_off_t to_get,
                           G_GNUC_UNUSED curl_off_t got, G_GNUC_UNUSED curl_off_t to_send,
                           G_GNUC_UNUSED curl_off_t sent)
{
    const RaHttpRequest *request = data;
    return request->is_cancelled && request->is_cancelled();
}

static Headers *new_headers(const RaHttpRequest *request)
{
    Headers *headers = curl_slist_append(NULL, "Expect:");
    if (request->json)
        headers = curl_slist_append(headers, "Content-Type: application/json");
    if (!request->key_env)
        return headers;
    g_autofree char *line = g_strconcat("Authorization: Bearer ", g_getenv(request->key_env), NULL);
    return curl_slist_append(headers, line);
}

static CURLcode perform(CURL *curl, const RaHttpRequest *request, GString *body)
{
    g_autofree char *url = g_strconcat(request->base, request->path, NULL);
    g_autofree char *loopback = ra_http_loopback_host(url);
    g_autoptr(Headers) headers = new_headers(request);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "reproaudit/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)CLAMP(request->timeout * 1000, 1, G_MAXINT));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, request);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (loopback)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (request->json)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    return curl_easy_perform(curl);
}

static bool fail_with_reply(const RaHttpRequest *request, const RaHttpReply *reply, GError **error)
{
    g_autoptr(cJSON) document = ra_json_parse(reply->body, RA_FIRST_LINE, NULL);
    const char *message = ra_json_get_string(ra_json_get(document, "error"), "message");
    message = message ? message : ra_json_get_string(document, "message");
    g_autoptr(GString) text = g_string_new(message ? message : reply->body);
    /* Hide the key before shortening the text, since a truncated key would no longer match. */
    if (request->key_env)
        g_string_replace(text, g_getenv(request->key_env), "(the key)", 0);
    g_autofree char *quote = ra_text_shorten(g_strstrip(text->str), MAX_QUOTE_LENGTH);
    return ra_fail(error, "HTTP %ld%s%s", reply->status, *quote ? ": " : "", quote);
}

bool ra_http_send(const RaHttpRequest *request, RaHttpReply *reply, GError **error)
{
    ra_http_reply_clear(reply);
    if (request->key_env && !ra_http_check_key(request->key_env, error))
        return false;
    CURL *curl = curl_easy_init();
    if (!curl)
        return ra_fail(error, "cannot initialise libcurl");
    g_autoptr(GString) body = g_string_new(NULL);
    CURLcode code = perform(curl, request, body);
    curl_off_t retry_after = 0;
    if (code == CURLE_OK) {
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
        curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    }
    curl_easy_cleanup(curl);
    if (code == CURLE_WRITE_ERROR)
        return ra_fail(error, "the reply is longer than the limit of %d MiB", MAX_REPLY_MIB);
    if (code != CURLE_OK)
        return ra_fail(error, "no reply: %s", curl_easy_strerror(code));
    reply->retry_after = (double)retry_after;
    reply->body = g_utf8_make_valid(body->str, (gssize)body->len);
    return reply->status == 200 || fail_with_reply(request, reply, error);
}
