#include "launch/secrets.h"

#include "base/json/print.h"
#include "base/os/output.h"
#include "base/secrets.h"
#include "base/text_file.h"

#include <string.h>
#include <sys/stat.h>

enum { MIN_SECRET_LENGTH = 8 }; /* a shorter value would also be replaced in ordinary text */

/* Both tables map a secret's value to its placeholder, "${NAME}". */
struct RaSecrets {
    GHashTable *unhashed; /* left out of the journal's hashes, so they may change before a resume */
    GHashTable *hashed;   /* the other secrets */
};

RaSecrets *ra_secrets_new(void)
{
    RaSecrets *secrets = g_new(RaSecrets, 1);
    secrets->unhashed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    secrets->hashed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return secrets;
}

void ra_secrets_free(RaSecrets *secrets)
{
    g_hash_table_unref(secrets->unhashed);
    g_hash_table_unref(secrets->hashed);
    g_free(secrets);
}

static bool is_empty(const RaSecrets *secrets)
{
    return g_hash_table_size(secrets->unhashed) + g_hash_table_size(secrets->hashed) == 0;
}

/* SSH_AUTH_SOCK and the like only say where a secret is. */
static bool is_existing_path(const char *value)
{
    return g_path_is_absolute(value) && g_file_test(value, G_FILE_TEST_EXISTS);
}

bool ra_is_secret(const char *name, const char *value)
{
    const char *address = strstr(value, "://");
    if (address && address[3 + strcspn(address + 3, "/@")] == '@')
        return true;
    return !is_existing_path(value) && ra_variable_name_is_secret(name);
}

/* A value is also replaced as it is spelled between the quotes of a shell command or of JSON. */
static void add_spellings(GHashTable *placeholders, const char *name, const char *value)
{
    if (!value || strlen(value) < MIN_SECRET_LENGTH)
        return;
    g_autoptr(cJSON) string = cJSON_CreateString(value);
    char *quoted[] = {g_strconcat("'", value, "'", NULL), g_shell_quote(value),
                      ra_json_canonical(string)};
    for (size_t i = 0; i < G_N_ELEMENTS(quoted); i++) {
        g_hash_table_insert(placeholders, g_strndup(quoted[i] + 1, strlen(quoted[i]) - 2),
                            g_strconcat("${", name, "}", NULL));
        g_free(quoted[i]);
    }
}

void ra_secrets_add(RaSecrets *secrets, const char *name, const char *value)
{
    add_spellings(secrets->unhashed, name, value);
}

static void learn_field(RaSecrets *secrets, const char *name, const char *value)
{
    if (ra_field_is_secret(name, value) && !is_existing_path(value))
        add_spellings(secrets->hashed, name + strspn(name, "-"), value);
}

void ra_secrets_learn(RaSecrets *secrets, char **environment)
{
    for (char **variable = environment; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (!parts[0] || !parts[1])
            continue;
        if (ra_is_secret(parts[0], parts[1]))
            ra_secrets_add(secrets, parts[0], parts[1]);
        else
            learn_field(secrets, parts[0], parts[1]);
    }
}

static void learn_from_text(RaSecrets *secrets, const char *text)
{
    RaSecretSpan span = {0};
    while (ra_next_secret(&text, &span)) {
        g_autofree char *name =
            span.name ? g_strndup(span.name, span.name_length) : g_strdup("secret");
        g_autofree char *value = g_strndup(span.value, span.value_length);
        if (!is_existing_path(value))
            add_spellings(secrets->hashed, name, value);
    }
}

/* In a list such as ["--api-key", "value"], a flag is the name of the word after it. */
static void learn_from_json(RaSecrets *secrets, const cJSON *container)
{
    const char *flag = NULL;
    for (const cJSON *node = container->child; node; node = node->next) {
        const char *name = node->string ? node->string : flag;
        const char *text = cJSON_GetStringValue(node);
        if (text && name)
            learn_field(secrets, name, text);
        if (text)
            learn_from_text(secrets, text);
        flag = text && g_str_has_prefix(text, "--") && !strchr(text, '=') ? text : NULL;
        learn_from_json(secrets, node);
    }
}

/* This pattern is a part of the journal's format, because it decides what the plan's hash covers.
 * Never change it: new names of secrets go in base/secrets.c. In the plan's JSON, the name and the
 * value may be one string, two strings in a list, or a member. */
static void learn_unhashed(RaSecrets *secrets, const cJSON *plan)
{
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
        if (!g_hash_table_contains(secrets->unhashed, value))
            ra_secrets_add(secrets, name, value);
    }
}

void ra_secrets_learn_typed(RaSecrets *secrets, const cJSON *plan)
{
    learn_unhashed(secrets, plan);
    learn_from_json(secrets, plan);
}

/* Returns the number of replacements. `placeholders` may be NULL. */
static guint replace_values(GHashTable *placeholders, GString *text)
{
    if (!placeholders)
        return 0;
    GHashTableIter iterator;
    void *value;
    void *placeholder;
    guint count = 0;
    g_hash_table_iter_init(&iterator, placeholders);
    while (g_hash_table_iter_next(&iterator, &value, &placeholder))
        count += g_string_replace(text, value, placeholder, 0);
    return count;
}

/* Returns whether the text changed. */
static bool hide(const RaSecrets *secrets, GString *text)
{
    guint count = replace_values(secrets->unhashed, text);
    return count + replace_values(secrets->hashed, text) > 0;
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

static void hide_in_tree(const RaSecrets *secrets, cJSON *node)
{
    hide_in_place(secrets, &node->valuestring);
    for (cJSON *child = node->child; child; child = child->next)
        hide_in_tree(secrets, child);
}

void ra_secrets_hide_in_json(const RaSecrets *secrets, cJSON *node)
{
    if (!is_empty(secrets))
        hide_in_tree(secrets, node);
}

void ra_secrets_hide_before_hashing(const RaSecrets *secrets, cJSON *node)
{
    hide_in_tree(&(RaSecrets){.unhashed = secrets->unhashed}, node);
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
    g_autoptr(GDir) listing = is_empty(secrets) ? NULL : g_dir_open(folder, 0, NULL);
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
