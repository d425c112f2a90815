#include "plugins/toolcall/case.h"

#include "plugins/toolcall/value.h"

#define MAX_FUNCTIONS 1000 /* for one case, since matching calls takes quadratic time */

char *ra_tool_name(const char *function_name)
{
    return g_strdelimit(g_strdup(function_name), ".", '_');
}

const cJSON *ra_case_function(const RaCase *item, const char *name)
{
    const cJSON *function = item->functions->child;
    while (function && !g_str_equal(ra_json_get_string(function, "name"), name))
        function = function->next;
    return function;
}

static bool is_list_of(const cJSON *list, cJSON_bool (*has_type)(const cJSON *node))
{
    for (const cJSON *node = list ? list->child : NULL; node; node = node->next)
        if (!has_type(node))
            return false;
    return cJSON_IsArray(list);
}

static bool check_object_list(const cJSON *list, GError **error)
{
    return (is_list_of(list, cJSON_IsObject) && list->child &&
            cJSON_GetArraySize(list) <= MAX_FUNCTIONS) ||
           ra_fail(error, "expected a list of 1 to %d objects", MAX_FUNCTIONS);
}

static bool check_parameters(const cJSON *parameters, GError **error)
{
    const cJSON *properties = ra_json_get(parameters, "properties");
    const cJSON *required = ra_json_get(parameters, "required");
    if (!cJSON_IsObject(properties))
        return ra_fail(error, "expected \"parameters\" that have \"properties\"");
    if (ra_json_get(parameters, "type") && ra_schema_type(parameters) != RA_TYPE_OBJECT)
        return ra_fail(error, "parameters: expected the \"type\" dict");
    if (required && !is_list_of(required, cJSON_IsString))
        return ra_fail(error, "required: expected a list of names");
    for (const cJSON *schema = properties->child; schema; schema = schema->next) {
        const cJSON *items = ra_json_get(schema, "items");
        if (!ra_schema_type(schema) || (items && !ra_schema_type(items)))
            return ra_fail(error,
                           "%s: expected the \"type\" string, integer, float, boolean, array, "
                           "tuple, dict or any",
                           schema->string);
    }
    return true;
}

static bool check_functions(const cJSON *functions, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!check_object_list(functions, error))
        return false;
    for (const cJSON *function = functions->child; function; function = function->next) {
        const char *name = ra_json_get_string(function, "name");
        if (!name || !*name)
            return ra_fail(error, "each function needs a \"name\"");
        if (!g_hash_table_add(names, ra_tool_name(name)))
            return ra_fail(
                error, "%s: another function has the same name once dots are replaced by _", name);
        if (!check_parameters(ra_json_get(function, "parameters"), error))
            return ra_fail_at(error, "%s", name);
    }
    return true;
}

static bool read_question(RaCase *item, GError **error)
{
    const cJSON *turns = ra_json_get(item->question_line, "question");
    item->id = ra_json_get_string(item->question_line, "id");
    item->functions = ra_json_get(item->question_line, "function");
    if (!item->id || !*item->id || !turns)
        return ra_fail(error,
                       "expected a BFCL question, with \"id\", \"question\" and \"function\"");
    item->messages = turns->child;
    if (!cJSON_IsArray(turns) || !is_list_of(item->messages, cJSON_IsObject) ||
        item->messages->next || !item->messages->child)
        return ra_fail(error,
                       "question: expected one turn, as [[{\"role\": ..., \"content\": ...}]]");
    return check_functions(item->functions, error) || ra_fail_at(error, "function");
}

RaCase *ra_case_new(cJSON *line, GError **error)
{
    g_autoptr(RaCase) item = g_new0(RaCase, 1);
    item->question_line = line;
    return read_question(item, error) ? g_steal_pointer(&item) : NULL;
}

static bool check_expected(const RaCase *item, const cJSON *call, GError **error)
{
    const cJSON *parameters = call->child;
    if (!cJSON_IsObject(parameters) || parameters->next)
        return ra_fail(error, "expected each call as {\"FUNCTION\": {\"PARAMETER\": [VALUE]}}");
    if (!ra_case_function(item, parameters->string))
        return ra_fail(error, "%s: the question offers no such function", parameters->string);
    for (const cJSON *values = parameters->child; values; values = values->next)
        if (!cJSON_IsArray(values) || !values->child)
            return ra_fail(error, "%s: %s: expected a list of the accepted values",
                           parameters->string, values->string);
    return true;
}

bool ra_case_add_answer(RaCase *item, cJSON *line, GError **error)
{
    g_autoptr(cJSON) owned = line;
    const cJSON *expected = ra_json_get(line, "ground_truth");
    if (item->answer_line)
        return ra_fail(error, "the question %s has an answer already", item->id);
    bool ok = check_object_list(expected, error);
    for (const cJSON *call = ok ? expected->child : NULL; ok && call; call = call->next)
        ok = check_expected(item, call, error);
    if (!ok)
        return ra_fail_at(error, "ground_truth");
    item->answer_line = g_steal_pointer(&owned);
    item->expected = expected;
    return true;
}

void ra_case_free(RaCase *item)
{
    cJSON_Delete(item->question_line);
    cJSON_Delete(item->answer_line);
    g_free(item);
}
