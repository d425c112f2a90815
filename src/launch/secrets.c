#include "launch/secrets.h"

#include "base/json/print.h"
#include "base/os/output.h"
#include "base/text.h"
#include "base/words.h"

#include <string.h>
#include <sys/stat.h>

enum { SHORTEST_SECRET = 8 }; /* a shorter value turns up in innocent text */

struct RaSecrets {
    GHashTable *stand_ins; /* a value to "${NAME}" */
};

RaSecrets *ra_secrets_new(void)
{
    RaSecrets *secrets = g_new(RaSecrets, 1);
    secrets->stand_ins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return secrets;
}

void ra_secrets_free(RaSecrets *secrets)
{
    g_hash_table_unref(secrets->stand_ins);
    g_free(secrets);
}

bool ra_is_secret(const char *name, const char *value)
{
    static const char *const endings[] = {
        "key",        "token",      "secret",      "password",      "passwd",
        "passphrase", "credential", "credentials", "authorization", "cookie"};
    static const char *const whole_words[] = {"auth", "pass", "pat", "jwt", NULL};
    const char *address = strstr(value, "://");
    if (address && address[3 + strcspn(address + 3, "/@")] == '@')
        return true;
    /* SSH_AUTH_SOCK and the like only say where a secret is. */
    if (g_path_is_absolute(value) && g_file_test(value, G_FILE_TEST_EXISTS))
        return false;
    g_auto(GStrv) words = ra_split_words(name);
    for (char **word = words; *word; word++) {
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
            if (g_str_has_suffix(*word, endings[i]))
                return true;
        if (g_strv_contains(whole_words, *word))
            return true;
    }
    return false;
}

void ra_secrets_add(RaSecrets *secrets, const char *name, const char *value)
{
    if (!value || strlen(value) < SHORTEST_SECRET)
        return;
    /* Commands and requests hold it as it is spelled between a shell's or JSON's quotes. */
    g_autoptr(cJSON) string = cJSON_CreateString(value);
    char *quoted[] = {g_strconcat("'", value, "'", NULL), g_shell_quote(value),
                      ra_json_canonical(string)};
    for (size_t i = 0; i < G_N_ELEMENTS(quoted); i++) {
        g_hash_table_insert(secrets->stand_ins, g_strndup(quoted[i] + 1, strlen(quoted[i]) - 2),
                            g_strconcat("${", name, "}", NULL));
        g_free(quoted[i]);
    }
}

void ra_secrets_learn(RaSecrets *secrets, char **environment)
{
    for (char **variable = environment; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (parts[0] && parts[1] && ra_is_secret(parts[0], parts[1]))
            ra_secrets_add(secrets, parts[0], parts[1]);
    }
}

void ra_secrets_learn_typed(RaSecrets *secrets, const cJSON *plan)
{
    /* In the plan's JSON, the name and the value may be one word, two in a list, or a member. */
    static const char pattern[] = "(?i)((?:api[-_]?key|(?:hf|auth|access|api|hub)[-_]token|"
                                  "password|secret)|(?<=[\"\\s]--)token|bearer)"
                                  "(?:=|\\s+|\"[,:]\")(?:\\\\?[\"'])?([\\w.~+/=-]{8,})";
    g_autofree char *text = ra_json_canonical(plan);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        if (!g_hash_table_contains(secrets->stand_ins, value))
            ra_secrets_add(secrets, name, value);
    }
}

static bool hide(const RaSecrets *secrets, GString *text)
{
    GHashTableIter iterator;
    void *value;
    void *stand_in;
    guint count = 0;
    g_hash_table_iter_init(&iterator, secrets->stand_ins);
    while (g_hash_table_iter_next(&iterator, &value, &stand_in))
        count += g_string_replace(text, value, stand_in, 0);
    return count > 0;
}

char *ra_secrets_hide(const RaSecrets *secrets, const char *text)
{
    GString *copy = g_string_new(text);
    hide(secrets, copy);
    return g_string_free(copy, FALSE);
}

static void hide_in_place(const RaSecrets *secrets, char **text)
{
    g_autofree char *original = *text;
    *text = original ? ra_secrets_hide(secrets, original) : NULL;
}

void ra_secrets_hide_in_json(const RaSecrets *secrets, cJSON *node)
{
    if (g_hash_table_size(secrets->stand_ins) == 0)
        return;
    hide_in_place(secrets, &node->valuestring);
    for (cJSON *child = node->child; child; child = child->next)
        ra_secrets_hide_in_json(secrets, child);
}

bool ra_secrets_hide_in_error(const RaSecrets *secrets, GError **error)
{
    hide_in_place(secrets, &(*error)->message);
    return false;
}

static bool hide_in_file(const RaSecrets *secrets, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return true;
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)length);
    return !hide(secrets, text) || ra_output_write(path, text, error);
}

bool ra_secrets_hide_in_folder(const RaSecrets *secrets, const char *folder, GError **error)
{
    g_autoptr(GDir) listing =
        g_hash_table_size(secrets->stand_ins) > 0 ? g_dir_open(folder, 0, NULL) : NULL;
    bool ok = true;
    for (const char *name; ok && listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            ok = ra_secrets_hide_in_folder(secrets, path, error);
        else if (S_ISREG(status.st_mode) && (size_t)status.st_size <= RA_MAX_TEXT_BYTES)
            ok = hide_in_file(secrets, path, error);
    }
    return ok;
}
