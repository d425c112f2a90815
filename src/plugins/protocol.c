#include "plugins/protocol.h"

#include "base/json/print.h"

bool ra_capabilities_have(const cJSON *capabilities, const char *action)
{
    const cJSON *actions = ra_json_get(capabilities, "actions");
    for (const cJSON *node = actions ? actions->child : NULL; node; node = node->next)
        if (g_strcmp0(cJSON_GetStringValue(node), action) == 0)
            return true;
    return false;
}

bool ra_answer_check(const cJSON *answer, GError **error)
{
    const cJSON *message = ra_json_get(answer, "error");
    if (!message || cJSON_IsNull(message))
        return true;
    g_autofree char *json = ra_json_canonical(message);
    return ra_fail(error, "%s", cJSON_IsString(message) ? message->valuestring : json);
}

bool ra_answer_may_retry(const cJSON *answer)
{
    return cJSON_IsTrue(ra_json_get(answer, "retry"));
}

bool ra_answer_reports_crash(const cJSON *answer)
{
    return cJSON_IsTrue(ra_json_get(answer, "crashed"));
}
