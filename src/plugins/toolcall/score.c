/* Some of these rules are odd. They are BFCL's, and a score is to mean what it means there. */
#include "plugins/toolcall/score.h"

#include "plugins/toolcall/value.h"

#include <string.h>

typedef bool Match(const cJSON *given, const cJSON *right);

static bool matches_any(const cJSON *given, const cJSON *choices, Match *match)
{
    for (const cJSON *choice = cJSON_IsArray(choices) ? choices->child : NULL; choice;
         choice = choice->next)
        if (match(given, choice))
            return true;
    return false;
}

/* Among the right values, "" says that the parameter may be left out. */
static bool is_blank(const cJSON *choice)
{
    return cJSON_IsString(choice) && !*choice->valuestring;
}

/* The first key of `right` that must be given and is not, or NULL. */
static const char *first_missing(const cJSON *given, const cJSON *right)
{
    const cJSON blank = {.type = cJSON_String, .valuestring = ""};
    for (const cJSON *choices = right->child; choices; choices = choices->next)
        if (!ra_json_get(given, choices->string) && !matches_any(&blank, choices, ra_values_equal))
            return choices->string;
    return NULL;
}

static char *plain_text(const char *text)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    for (; *text; text++)
        if (!strchr(" ,./-_*^", *text))
            g_string_append_c(kept, *text == '\'' ? '"' : *text);
    return g_utf8_strdown(kept->str, -1);
}

/* Text may differ in case, spaces and some punctuation, but not if it lies any deeper. */
static bool matches_loosely(const cJSON *given, const cJSON *right)
{
    if (!cJSON_IsString(given) || !cJSON_IsString(right))
        return ra_values_equal(given, right);
    g_autofree char *left_text = plain_text(given->valuestring);
    g_autofree char *right_text = plain_text(right->valuestring);
    return g_str_equal(left_text, right_text);
}

/* `right` has a list of choices for each key. */
static bool matches_object(const cJSON *given, const cJSON *right)
{
    if (!cJSON_IsObject(given) || !cJSON_IsObject(right))
        return false;
    for (const cJSON *member = given->child; member; member = member->next)
        if (!matches_any(member, ra_json_get(right, member->string), matches_loosely))
            return false;
    return !first_missing(given, right);
}

/* An empty list is as good as leaving it out. */
static bool matches_each(const cJSON *given, const cJSON *right, Match *match)
{
    if (!cJSON_IsArray(right) && !is_blank(right))
        return false;
    const cJSON *a = given->child;
    const cJSON *b = right->child;
    while (a && b && match(a, b)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

static bool matches_list(const cJSON *given, const cJSON *right)
{
    return matches_each(given, right, matches_loosely);
}

static bool matches_objects(const cJSON *given, const cJSON *right)
{
    return matches_each(given, right, matches_object);
}

/* Where the right value is not of the declared type, as with a variable's name, its type counts
 * too. */
static RaType shown_type(const cJSON *choices)
{
    const cJSON *choice = choices->child;
    while (choice && is_blank(choice))
        choice = choice->next;
    return ra_value_type(choice);
}

/* Here a whole number is no float. But nothing is checked if some choice is not a list. */
static bool has_right_items(const cJSON *list, RaType declared, const cJSON *choices)
{
    for (const cJSON *choice = choices->child; choice; choice = choice->next) {
        const cJSON *item = list->child;
        RaType shown = shown_type(choice);
        while (item && (ra_value_type(item) == declared || ra_value_type(item) == shown))
            item = item->next;
        if (!item || !cJSON_IsArray(choice))
            return true;
    }
    return false;
}

static bool check_argument(const cJSON *given, const cJSON *schema, const cJSON *choices,
                           GError **fault)
{
    RaType declared = ra_schema_type(schema);
    RaType items = ra_schema_type(ra_json_get(schema, "items"));
    RaType shown = shown_type(choices);
    RaType type = ra_value_type(given);
    if (declared == RA_TYPE_FLOAT && type == RA_TYPE_INTEGER)
        type = RA_TYPE_FLOAT;
    if (type != declared && type != shown)
        return ra_fail(fault, "its type is %s, not %s", ra_type_word(type), ra_type_word(declared));
    if (type == RA_TYPE_LIST && type == declared && items &&
        !has_right_items(given, items, choices))
        return ra_fail(fault, "not all of its items have the type %s", ra_type_word(items));
    Match *match = shown && shown != declared   ? ra_values_equal
                   : declared == RA_TYPE_OBJECT ? matches_object
                   : declared != RA_TYPE_LIST   ? matches_loosely
                   : items == RA_TYPE_OBJECT    ? matches_objects
                                                : matches_list;
    return matches_any(given, choices, match) || ra_fail(fault, "its value is wrong");
}

static bool check_arguments(const cJSON *arguments, const cJSON *function, const cJSON *right,
                            GError **fault)
{
    const cJSON *parameters = ra_json_get(function, "parameters");
    const cJSON *required = ra_json_get(parameters, "required");
    for (const cJSON *name = required ? required->child : NULL; name; name = name->next)
        if (!ra_json_get(arguments, name->valuestring))
            return ra_fail(fault, "%s is missing", name->valuestring);
    for (const cJSON *given = arguments->child; given; given = given->next) {
        const cJSON *schema = ra_json_get(ra_json_get(parameters, "properties"), given->string);
        const cJSON *choices = ra_json_get(right, given->string);
        if (!schema || !choices)
            return ra_fail(fault, "%s is not expected", given->string);
        if (!check_argument(given, schema, choices, fault))
            return ra_fail_at(fault, "%s", given->string);
    }
    const char *missing = first_missing(arguments, right);
    return !missing || ra_fail(fault, "%s is missing", missing);
}

/* Removes the first of `calls` that is right. As in BFCL, that choice is never taken back. */
static bool take_call(const RaCase *item, const cJSON *right, cJSON *calls, GError **fault)
{
    g_autofree char *name = ra_tool_name(right->string);
    const cJSON *function = ra_case_function(item, right->string);
    g_autoptr(GError) first = NULL;
    for (cJSON *call = calls->child; call; call = call->next) {
        if (g_str_equal(call->string, name) &&
            check_arguments(call, function, right, first ? NULL : &first)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(calls, call));
            return true;
        }
    }
    return ra_fail(fault, "%s: %s", name, first ? first->message : "a call of it is missing");
}

/* Each call's arguments under its name, which may repeat. NULL if any are no JSON object. */
static cJSON *decode(const cJSON *calls)
{
    g_autoptr(cJSON) decoded = cJSON_CreateObject();
    for (const cJSON *call = calls->child; call; call = call->next) {
        g_autoptr(cJSON) arguments = ra_value_parse(ra_json_get_string(call, "arguments"));
        if (!cJSON_IsObject(arguments))
            return NULL;
        cJSON_AddItemToObject(decoded, ra_json_get_string(call, "name"),
                              g_steal_pointer(&arguments));
    }
    return g_steal_pointer(&decoded);
}

bool ra_score(const RaCase *item, const cJSON *calls, GError **fault)
{
    g_autoptr(cJSON) decoded = decode(calls);
    int count = cJSON_GetArraySize(decoded);
    /* What cannot be decoded counts as no call. */
    if (!item->expected)
        return count == 0 || ra_fail(fault, "it made a call, though no function fits");
    if (!decoded)
        return ra_fail(fault, "a call's arguments are not a JSON object");
    if (count != cJSON_GetArraySize(item->expected))
        return ra_fail(fault, "the number of calls is %d, not %d", count,
                       cJSON_GetArraySize(item->expected));
    for (const cJSON *call = item->expected->child; call; call = call->next)
        if (!take_call(item, call->child, decoded, fault))
            return false;
    return true;
}
