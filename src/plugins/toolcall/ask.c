#include "plugins/toolcall/ask.h"

#include "plugins/toolcall/chat.h"

static bool add_members(const cJSON *settings, cJSON *common, GError **error)
{
    bool is_parallel = true;
    if (!ra_json_read_bool(settings, "parallel_tool_calls", &is_parallel, error) ||
        !ra_settings_check_object(settings, "chat_template_kwargs", error))
        return false;
    cJSON_AddBoolToObject(common, "parallel_tool_calls", is_parallel);
    cJSON_AddItemToObject(common, "chat_template_kwargs",
                          cJSON_Duplicate(ra_json_get(settings, "chat_template_kwargs"), true));
    return true;
}

const RaClient ra_toolcall_client = {
    .name = "toolcall",
    .max_tokens = 4096,
    .reserved = (const char *const[]){"model", "messages", "tools", "stream", "n", NULL},
    .add_members = add_members,
};

typedef struct {
    const RaCase *item;
    const cJSON *common;
    cJSON *entry;
    GError **error;
    bool is_answered;
} Question;

static char *build_request(G_GNUC_UNUSED guint index, void *data)
{
    const Question *question = data;
    return ra_chat_request(question->item, question->common);
}

static void receive(G_GNUC_UNUSED guint index, const RaResponse *response, void *data)
{
    Question *question = data;
    question->is_answered =
        response->error ? ra_fail(question->error, "%s", response->error->message)
                        : ra_chat_read_reply(response->body, question->entry, question->error);
}

bool ra_case_ask(RaSession *session, const RaCase *item, cJSON *entry, GError **error)
{
    Question question = {item, session->common, entry, error, false};
    const RaBatch batch = {.path = "/chat/completions",
                           .count = 1,
                           .concurrency = 1,
                           .build = build_request,
                           .receive = receive,
                           .data = &question};
    ra_session_send(session, &batch);
    return question.is_answered;
}
