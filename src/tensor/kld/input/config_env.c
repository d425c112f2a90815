#include "tensor/kld/input/config_env.h"

#include "base/secrets/text.h"
#include "base/text.h"

#include <string.h>

/* An assignment, a comment, a shell option or a blank line. A quoted value may span lines. Group 1
 * is the name, and group 2 the value. */
#define STATEMENT                                                                                  \
    "[ \t]*+(?:(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_.-]{0,199})[ \t]*=[ \t]*"                     \
    "((?:'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")?[^\r\n]*+)|(?:#|set [-+])[^\r\n]*+)?(?:\r\n?|\n|$)"

/* A single shell word loses its quotes and any comment. Any other value stays as it was written. */
static char *unquote(const char *value)
{
    g_auto(GStrv) words = NULL;
    int count = 0;
    bool is_bare = *value != '"' && *value != '\'';
    if (is_bare) {
        const char *comment = strstr(value, " #");
        return g_strchomp(g_strndup(value, comment ? (size_t)(comment - value) : strlen(value)));
    }
    bool is_one_word = g_shell_parse_argv(value, &count, &words, NULL) && count == 1;
    return g_strdup(is_one_word ? words[0] : value);
}

static guint line_number_at(const char *text, const char *at)
{
    guint line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static void add_unless_secret(GHashTable *values, const char *name, const char *written_value)
{
    g_autofree char *value = unquote(written_value);
    if (!ra_field_may_be_secret(name, value) && !ra_text_may_have_secret(written_value))
        g_hash_table_insert(values, g_strdup(name), g_steal_pointer(&value));
}

static bool read_statements(const char *text, GHashTable *values, GError **error)
{
    g_autoptr(GRegex) statement = g_regex_new(
        STATEMENT, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED | G_REGEX_DOLLAR_ENDONLY, 0,
        NULL);
    const char *end = text + strlen(text);
    for (const char *at = text; at < end;) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(statement, at, end - at, 0, 0, &match, NULL))
            return ra_fail(error, "line %u: expected NAME=value", line_number_at(text, at));
        g_autofree char *matched_text = g_match_info_fetch(match, 0);
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        if (name && *name)
            add_unless_secret(values, name, value);
        at += strlen(matched_text);
    }
    return true;
}

cJSON *ra_config_env_parse(const char *text, GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!read_statements(text, values, error))
        return NULL;
    guint count = 0;
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(values, &count);
    qsort(names, count, sizeof *names, ra_text_compare);
    cJSON *config = cJSON_CreateObject();
    for (guint i = 0; i < count; i++)
        cJSON_AddStringToObject(config, names[i], g_hash_table_lookup(values, names[i]));
    return config;
}
