#include "policy/choices.h"

#include "base/json/members.h"
#include "base/json/print.h"
#include "base/text.h"
#include "description/description.h"

#include <string.h>

char *ra_choice_split_better(const char *text, RaBetter *better)
{
    const char *sign = strrchr(text, '='); /* the last, since a name such as tps[n=4] has one too */
    int word = sign && sign > text ? ra_text_find(ra_better_words, sign + 1) : -1;
    *better = (RaBetter)MAX(word, 0);
    return word > 0 ? g_strndup(text, (gsize)(sign - text)) : NULL;
}

static bool check_better(const char *text, GError **error)
{
    g_autofree char *glob = ra_choice_split_better(text, &(RaBetter){RA_BETTER_UNKNOWN});
    return glob || ra_fail(error, "expected GLOB=higher or GLOB=lower, found \"%s\"", text);
}

static bool check_share(const char *text, GError **error)
{
    double share = 0;
    if (!ra_fraction_parse(text, &share, error))
        return false;
    /* A tolerance may be a bare fraction. Here, 0.5 for 0.5% would excuse half of the requests. */
    if (share > 0 && !strchr(text, '%'))
        return ra_fail(error, "%s could mean %s%% or %g%%: write it with a percent sign", text,
                       text, 100 * share);
    return share <= 1 || ra_fail(error, "expected at most 100%%, found %s", text);
}

const RaChoice ra_choices[RA_CHOICE_COUNT] = {
    {"include", "input", "include", RA_CHOICE_LIST, false, "GLOB",
     "Read only these files of a run's directory; may repeat", NULL},
    {"exclude", "input", "exclude", RA_CHOICE_GROWING_LIST, false, "GLOB",
     "Do not read these files of a run's directory; may repeat", NULL},
    {"fields", "input", "fields", RA_CHOICE_TEXT, false, "PATTERN",
     "Take fields from each file's path, as in '{engine}/load{load}.json'", NULL},
    {"reader", "input", "readers", RA_CHOICE_READERS, false, "FILE",
     "Read a format of your own as this description says; may repeat", NULL},
    {"only", "input", "only", RA_CHOICE_LIST, true, "GLOB",
     "Leave out all quantities but these; may repeat", NULL},
    {"ignore", "input", "ignore", RA_CHOICE_GROWING_LIST, true, "GLOB",
     "Leave out these quantities; may repeat", NULL},
    {"shared", "input", "shared", RA_CHOICE_SWITCH, true, NULL,
     "Judge the quantities that all runs have, and list the rest", NULL},
    {"better", "input", "better", RA_CHOICE_GROWING_LIST, true, "GLOB=higher|lower",
     "Which direction is better for these quantities; may repeat", check_better},
    {"max-failed", "input", "max_failed", RA_CHOICE_TEXT, true, "PERCENT",
     "The share of requests or items that may fail (default 0%)", check_share},
    {"max-changed", RA_OUTPUTS, "max_changed", RA_CHOICE_TEXT, true, "PERCENT",
     "The share of answers that may change unexplained (default 0%)", check_share},
    {"may-differ", "context", "may_differ", RA_CHOICE_GROWING_LIST, true, "FIELD",
     "A context field that is allowed to differ between the runs; may repeat", NULL},
};

static bool check_text(const RaChoice *choice, const cJSON *value, GError **error)
{
    if (!cJSON_IsString(value) || !*value->valuestring)
        return ra_json_expected(value, "non-empty text", error);
    if (!g_utf8_validate(value->valuestring, -1, NULL))
        return ra_fail(error, "expected text in UTF-8");
    return !choice->check || choice->check(value->valuestring, error);
}

static bool check_readers(const cJSON *value, GError **error)
{
    /* The name of a file would not do, because freezing the policy would not freeze that file. */
    if (!cJSON_IsObject(ra_json_first(value)))
        return ra_fail(error, "expected a list of reader descriptions, written out in full");
    g_autoptr(GPtrArray) descriptions = ra_descriptions_parse(value, error);
    return descriptions != NULL;
}

bool ra_choice_check(const RaChoice *choice, const cJSON *value, GError **error)
{
    if (choice->form == RA_CHOICE_SWITCH)
        return cJSON_IsBool(value) || ra_json_expected(value, "true or false", error);
    if (choice->form == RA_CHOICE_TEXT)
        return check_text(choice, value, error);
    if (choice->form == RA_CHOICE_READERS)
        return check_readers(value, error);
    if (!cJSON_IsArray(value) || !value->child)
        return ra_json_expected(value, "a list of one or more texts", error);
    for (const cJSON *item = value->child; item; item = item->next)
        if (!check_text(choice, item, error))
            return false;
    return true;
}

bool ra_choices_check(const cJSON *object, const char *section, GError **error)
{
    const char *keys[RA_CHOICE_COUNT + 1] = {0};
    size_t count = 0;
    for (const RaChoice *choice = ra_choices; choice < ra_choices + RA_CHOICE_COUNT; choice++) {
        if (section && !g_str_equal(section, choice->section))
            continue;
        keys[count++] = choice->key;
        const cJSON *value = ra_json_get(object, choice->key);
        if (value && !ra_choice_check(choice, value, error))
            return ra_fail_at(error, "%s", choice->key);
    }
    return ra_json_check_keys(object, keys, NULL, error);
}

static const cJSON *value_in(const cJSON *document, const RaChoice *choice)
{
    return ra_json_get(ra_json_get(document, choice->section), choice->key);
}

cJSON *ra_policy_choices(const RaPolicy *policy)
{
    cJSON *choices = cJSON_CreateObject();
    for (const RaChoice *choice = ra_choices; choice < ra_choices + RA_CHOICE_COUNT; choice++) {
        const cJSON *value = value_in(policy->document, choice);
        if (value)
            cJSON_AddItemToObject(choices, choice->key, cJSON_Duplicate(value, true));
    }
    return choices;
}

/* `present` may be NULL. An item that is given again moves to the end, where it has the last word.
 */
static cJSON *combine(const RaChoice *choice, const cJSON *present, const cJSON *given)
{
    if (choice->form != RA_CHOICE_GROWING_LIST || !present)
        return cJSON_Duplicate(given, true);
    g_autoptr(GHashTable) is_given = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *item = given->child; item; item = item->next)
        g_hash_table_add(is_given, item->valuestring);
    cJSON *list = cJSON_CreateArray();
    for (const cJSON *item = present->child; item; item = item->next)
        if (!g_hash_table_contains(is_given, item->valuestring))
            cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
    for (const cJSON *item = given->child; item; item = item->next)
        cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
    return list;
}

/* The new value for the policy's document, or NULL if `choices` leaves it as it is. */
static cJSON *changed_value(const cJSON *document, const RaChoice *choice, const cJSON *choices)
{
    const cJSON *present = value_in(document, choice);
    const cJSON *given = ra_json_get(choices, choice->key);
    g_autoptr(cJSON) value = given ? combine(choice, present, given) : NULL;
    return cJSON_Compare(value, present, true) ? NULL : g_steal_pointer(&value);
}

const RaChoice *ra_policy_first_change(const RaPolicy *policy, const cJSON *choices)
{
    for (const RaChoice *choice = ra_choices; choice < ra_choices + RA_CHOICE_COUNT; choice++) {
        g_autoptr(cJSON) value = changed_value(policy->document, choice, choices);
        if (value)
            return choice;
    }
    return NULL;
}

void ra_policy_choose(RaPolicy **policy, const cJSON *choices)
{
    if (!ra_policy_first_change(*policy, choices))
        return;
    g_autoptr(RaPolicy) old = *policy;
    g_autoptr(cJSON) document = cJSON_Duplicate(old->document, true);
    for (const RaChoice *choice = ra_choices; choice < ra_choices + RA_CHOICE_COUNT; choice++) {
        cJSON *value = changed_value(document, choice, choices);
        if (!value)
            continue;
        cJSON *section = cJSON_GetObjectItemCaseSensitive(document, choice->section);
        section = section ? section : cJSON_AddObjectToObject(document, choice->section);
        cJSON_DeleteItemFromObjectCaseSensitive(section, choice->key);
        cJSON_AddItemToObject(section, choice->key, value);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    ra_json_print(text, document, 0);
    *policy = ra_policy_parse(text->str, NULL);
    g_assert(*policy);
    (*policy)->from_file = old->from_file;
}
