#include "formats/answers/cell.h"

#include "formats/answers/reply.h"

bool ra_cell_is_message(const cJSON *node)
{
    return g_strcmp0(ra_json_get_string(node, "role"), "assistant") == 0;
}

const cJSON *ra_cell_last_message(const cJSON *cell)
{
    const cJSON *last = ra_json_first(cell);
    while (last && last->next)
        last = last->next;
    return ra_cell_is_message(last) ? last : NULL;
}

/* A list of labelled spans has "text" and "index" too, and its other members matter. */
bool ra_cell_is_generation(const cJSON *node)
{
    return cJSON_IsArray(ra_json_get(node, "turns")) ||
           (ra_json_get_string(node, "text") &&
            (ra_json_get(node, "finish_reason") || ra_json_get(node, "token_ids") ||
             (ra_json_get(node, "index") && cJSON_GetArraySize(node) == 2)));
}

bool ra_cell_holds_message(const cJSON *cell)
{
    return ra_cell_is_message(cell) || ra_cell_last_message(cell) ||
           (cell && cJSON_IsArray(cell) && ra_cell_is_generation(cell->child));
}

bool ra_cell_holds_samples(const cJSON *cell)
{
    return cell && cJSON_IsArray(cell) &&
           (cJSON_IsString(cell->child) || ra_cell_is_generation(cell->child));
}

cJSON *ra_cell_parse(const cJSON *cell)
{
    const char *text = cJSON_GetStringValue(cell);
    g_autoptr(GError) unused = NULL;
    return text && (*text == '{' || *text == '[') ? ra_json_parse(text, RA_FIRST_LINE, &unused)
                                                  : NULL;
}

/* Stricter than ra_reply_is_known(), since a model may write a quiz with "choices". */
static bool is_from_server(const cJSON *node)
{
    const cJSON *choices = ra_json_get(node, "choices");
    const cJSON *first = ra_json_first(choices);
    if (ra_reply_is_known(node))
        return !first || ra_json_get(node, "usage") || ra_json_get(first, "finish_reason") ||
               ra_cell_is_message(ra_json_get(first, "message"));
    return ra_json_get_string(ra_json_get(node, "error"), "message") ||
           g_strcmp0(ra_json_get_string(node, "object"), "error") == 0;
}

cJSON *ra_cell_decode(const cJSON *cell)
{
    g_autoptr(cJSON) node = ra_cell_parse(cell);
    return is_from_server(node) || ra_cell_holds_message(node) ? g_steal_pointer(&node) : NULL;
}

char *ra_cell_chat_prompt(const cJSON *cell)
{
    if (!ra_cell_last_message(cell) || !cell->child->next)
        return NULL;
    g_autoptr(cJSON) before = cJSON_Duplicate(cell, true);
    cJSON_DeleteItemFromArray(before, cJSON_GetArraySize(before) - 1);
    return ra_prompt_text(before);
}
