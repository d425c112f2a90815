/* Fuzzes the toolcall plugin. The input is three lines: a question, its answer (or an empty line),
 * and a server's reply. */
#include "target.h"

#include "base/json/print.h"
#include "plugins/toolcall/chat.h"
#include "plugins/toolcall/score.h"
#include "plugins/toolcall/value.h"

/* Checks that the log entry is valid JSON and valid UTF-8, however malformed the reply is. */
static cJSON *read_reply(const char *body)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    bool is_read = ra_chat_read_reply(body, entry, &error);
    g_assert(is_read == !error);
    g_assert(is_read || g_utf8_validate(error->message, -1, NULL));
    g_autofree char *line = ra_json_canonical(entry);
    g_autoptr(cJSON) reparsed = ra_json_parse(line, 1, NULL);
    g_assert(reparsed && g_utf8_validate(line, -1, NULL));
    return is_read ? g_steal_pointer(&entry) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!g_utf8_validate_len((const char *)data, size, NULL))
        return 0;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    if (g_strv_length(lines) < 3)
        return 0;
    g_autoptr(cJSON) entry = read_reply(lines[2]);
    g_autoptr(RaCase) item = ra_case_new(ra_value_parse(lines[0]), NULL);
    if (!item || (*lines[1] && !ra_case_add_answer(item, ra_value_parse(lines[1]), NULL)))
        return 0;

    g_autoptr(cJSON) common = cJSON_CreateObject();
    g_autofree char *request = ra_chat_request(item, common);
    g_autoptr(cJSON) sent = ra_value_parse(request);
    g_assert(sent || size > CJSON_NESTING_LIMIT);
    if (!entry)
        return 0;
    const cJSON *calls = ra_json_get(entry, "calls");
    g_autoptr(GError) reason = NULL;
    bool is_correct = ra_calls_are_correct(item, calls, &reason);
    g_assert(is_correct == !reason);
    if (is_correct && item->expected)
        g_assert(cJSON_GetArraySize(calls) == cJSON_GetArraySize(item->expected));
    return 0;
}
