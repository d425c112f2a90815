#include "plugins/toolcall/chat.h"

#include "base/json/print.h"
#include "base/text.h"
#include "plugins/toolcall/value.h"

static cJSON *member(cJSON *object, const char *key)
{
    return (cJSON *)ra_json_get(object, key);
}

/* Servers refuse BFCL's words for types, such as dict and float. */
static void translate(cJSON *schema)
{
    if (!schema)
        return;
    RaType type = ra_schema_type(schema);
    if (type)
        cJSON_ReplaceItemInObjectCaseSensitive(schema, "type",
                                               cJSON_CreateString(ra_type_word(type)));
    cJSON *properties = member(schema, "properties");
    for (cJSON *inner = properties ? properties->child : NULL; inner; inner = inner->next)
        translate(inner);
    translate(member(schema, "items"));
    translate(member(schema, "additionalProperties"));
}

char *ra_chat_request(const RaCase *item, const cJSON *common)
{
    g_autoptr(cJSON) body = cJSON_Duplicate(common, true);
    cJSON_AddItemToObject(body, "messages", cJSON_Duplicate(item->messages, true));
    cJSON *tools = cJSON_AddArrayToObject(body, "tools");
    for (const cJSON *offered = item->functions->child; offered; offered = offered->next) {
        cJSON *function = cJSON_Duplicate(offered, true);
        g_autofree char *name = ra_tool_name(ra_json_get_string(offered, "name"));
        cJSON_ReplaceItemInObjectCaseSensitive(function, "name", cJSON_CreateString(name));
        translate(member(function, "parameters"));
        cJSON *tool = cJSON_CreateObject();
        cJSON_AddStringToObject(tool, "type", "function");
        cJSON_AddItemToObject(tool, "function", function);
        cJSON_AddItemToArray(tools, tool);
    }
    GString *text = g_string_new(NULL);
    ra_json_print(text, body, 0);
    return g_string_free(text, FALSE);
}

static bool read_call(const cJSON *function, cJSON *calls, GError **error)
{
    const char *name = ra_json_get_string(function, "name");
    const cJSON *arguments = ra_json_get(function, "arguments");
    if (!name || !arguments)
        return ra_fail(error, "a tool call in the reply has no function's name and arguments");
    /* They should be text, but some servers give the object itself. */
    g_autofree char *text =
        cJSON_IsString(arguments) ? g_strdup(arguments->valuestring) : ra_json_canonical(arguments);
    cJSON *call = cJSON_CreateObject();
    cJSON_AddStringToObject(call, "name", name);
    cJSON_AddStringToObject(call, "arguments", text);
    cJSON_AddItemToArray(calls, call);
    return true;
}

bool ra_chat_read_reply(const char *body, cJSON *entry, GError **error)
{
    static const char *const unanswered[] = {"abort", "error", "content_filter", NULL};
    g_autoptr(cJSON) reply = ra_value_parse(body);
    const cJSON *choice = cJSON_GetArrayItem(ra_json_get(reply, "choices"), 0);
    const cJSON *message = ra_json_get(choice, "message");
    const cJSON *made = ra_json_get(message, "tool_calls");
    const char *ending = ra_json_get_string(choice, "finish_reason");
    if (!cJSON_IsObject(message) || !message->child ||
        (made && !cJSON_IsArray(made) && !cJSON_IsNull(made))) {
        g_autofree char *start = ra_text_shorten(body, 200);
        return ra_fail(error, "the reply is not a chat completion: %s",
                       *start ? start : "it is empty");
    }
    /* These come with HTTP 200 and no call, which would be a right answer in irrelevance. */
    if (ending && g_strv_contains(unanswered, ending))
        return ra_fail(error, "the server ended the reply with \"%s\"", ending);
    cJSON *calls = cJSON_AddArrayToObject(entry, "calls");
    for (const cJSON *call = made ? made->child : NULL; call; call = call->next)
        if (!read_call(ra_json_get(call, "function"), calls, error))
            return false;
    ra_json_add_string(entry, "content", ra_json_get_string(message, "content"));
    ra_json_add_string(entry, "finish_reason", ending);
    return true;
}
