#include "plugins/command_builder.h"

#include <string.h>

GPtrArray *ra_command_new(const char *program)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, NULL);
    ra_command_add(command, program, NULL);
    return command;
}

void ra_command_add(GPtrArray *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        g_ptr_array_insert(command, (int)command->len - 1, g_strdup(word));
    va_end(words);
}

bool ra_command_add_setting(GPtrArray *command, const cJSON *settings, const char *key,
                            GError **error)
{
    g_ptr_array_set_size(command, (int)command->len - 1);
    bool ok = ra_json_read_words(settings, key, command, error);
    g_ptr_array_add(command, NULL);
    return ok;
}

static bool expand(char **word, const RaPlaceholder *placeholders, GError **error)
{
    g_autoptr(GString) expanded = g_string_new(NULL);
    for (const char *at = *word; *at;) {
        const RaPlaceholder *found = placeholders;
        while (found->name && strncmp(at, found->name, strlen(found->name)) != 0)
            found++;
        if (!found->name) {
            g_string_append_c(expanded, *at++);
            continue;
        }
        if (!found->value)
            return ra_fail(error, "command: the placeholder %s has no value in this plan",
                           found->name);
        g_string_append(expanded, found->value);
        at += strlen(found->name);
    }
    g_free(*word);
    *word = g_strdup(expanded->str);
    return true;
}

bool ra_command_expand(GPtrArray *command, const RaPlaceholder *placeholders, GError **error)
{
    for (char **word = (char **)command->pdata; *word; word++)
        if (!expand(word, placeholders, error))
            return false;
    return true;
}

bool ra_command_add_args(GPtrArray *command, const cJSON *settings, const char *const *reserved,
                         GError **error)
{
    guint first = command->len - 1;
    if (!ra_command_add_setting(command, settings, "args", error))
        return false;
    for (char **word = (char **)command->pdata + first; *word; word++) {
        /* llama.cpp and vLLM accept _ in place of - in a flag. */
        g_autofree char *given = g_strndup(*word, strcspn(*word, "="));
        g_autofree char *flag = g_strdelimit(g_strdup(given), "_", '-');
        if (g_strv_contains(reserved, flag))
            return ra_fail(error, "args: %s is set by the plugin. Remove it from args", given);
    }
    return true;
}
