#include "base/secrets/find.h"

#include "base/secrets/text.h"

#include <string.h>

enum { MIN_RANDOM_RUN = 16, MIN_LOGGED_LENGTH = 8 };

/* A message may repeat the password alone, and a program may print it without its %-escapes. */
static void visit_password(const char *login, RaSecretVisitor visitor)
{
    const char *password = strchr(login, ':') + 1;
    g_autofree char *decoded = g_uri_unescape_string(password, NULL);
    bool is_text = decoded && g_utf8_validate(decoded, -1, NULL);
    if (strlen(password) < MIN_LOGGED_LENGTH)
        return;
    visitor.visit(&(RaSecret){"password", password, true}, visitor.data);
    if (is_text)
        visitor.visit(&(RaSecret){"password", decoded, true}, visitor.data);
}

static void find_in_text(const char *text, RaSecretVisitor visitor)
{
    RaSecretSpan span = {0};
    for (const char *at = text; ra_next_secret(text, &at, &span);) {
        g_autofree char *name = span.name ? g_strndup(span.name, span.name_length) : NULL;
        g_autofree char *value = g_strndup(span.value, span.value_length);
        visitor.visit(&(RaSecret){name ? name : "secret", value, span.is_credential}, visitor.data);
        if (span.is_login)
            visit_password(value, visitor);
    }
}

char *ra_secret_name_of_field(const char *key, const char *value)
{
    const char *dot = strrchr(key, '.');
    const char *name = dot ? dot + 1 : key;
    if (ra_field_is_secret(name, value))
        return g_strdup(name + strspn(name, "-"));
    /* In api_keys.openai the group says that it is a secret. But credentials.user is not one. */
    if (!dot || !ra_has_random_run(value, MIN_RANDOM_RUN) || strpbrk(value, " :$"))
        return NULL;
    const char *group = dot;
    while (group > key && group[-1] != '.')
        group--;
    size_t length = (size_t)(dot - group);
    return ra_name_secrecy(group, length) == RA_SECRET ? g_strndup(group, length) : NULL;
}

void ra_find_secrets_in_field(const char *name, const char *value, RaSecretVisitor visitor)
{
    g_autofree char *marker = name ? ra_secret_name_of_field(name, value) : NULL;
    /* "Bearer ${TOKEN}" has been hidden already. */
    const char *space = marker ? strchr(value, ' ') : NULL;
    if (marker && !(space && ra_is_variable_reference(space + 1))) {
        RaSecret secret = {marker, value, ra_field_is_credential(marker, value)};
        visitor.visit(&secret, visitor.data);
        /* A message may repeat the token of "Token abc123" alone. */
        secret.value = space ? space + 1 : "";
        if (!strchr(secret.value, ' ') && ra_has_random_run(secret.value, MIN_LOGGED_LENGTH))
            visitor.visit(&secret, visitor.data);
    }
    find_in_text(value, visitor);
    /* curl's ["-u", "user:password"] */
    if (name && *name == '-' && strchr(value, ':')) {
        g_autofree char *flag = g_strconcat(name, " ", value, NULL);
        find_in_text(flag, visitor);
    }
}

const char *ra_secret_name_in_json(const cJSON *parent, const cJSON *node)
{
    if (node->string && g_ascii_strcasecmp(node->string, "value") == 0) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(parent, "name"));
        name = name ? name : cJSON_GetStringValue(cJSON_GetObjectItem(parent, "key"));
        return name ? name : node->string;
    }
    const char *before = node == parent->child ? NULL : cJSON_GetStringValue(node->prev);
    const char *value = cJSON_GetStringValue(node);
    if (node->string || !before || !value || strpbrk(before, "=: ") ||
        g_str_has_prefix(value, "--"))
        return node->string;
    bool is_pair = node->prev == parent->child && !node->next;
    bool is_name = (is_pair || ra_has_random_run(value, MIN_RANDOM_RUN)) &&
                   ra_name_secrecy(before, strlen(before)) != RA_NOT_SECRET;
    return *before == '-' || is_name ? before : NULL;
}

void ra_find_secrets_in_json(const char *name, const cJSON *node, RaSecretVisitor visitor)
{
    if (cJSON_IsString(node))
        ra_find_secrets_in_field(name, node->valuestring, visitor);
    for (const cJSON *child = node->child; child; child = child->next) {
        const char *own = ra_secret_name_in_json(node, child);
        g_autofree char *key = child->string && name ? g_strconcat(name, ".", own, NULL) : NULL;
        ra_find_secrets_in_json(key ? key : own ? own : name, child, visitor);
    }
}

static void visit_if_not_word(const RaSecret *secret, void *data)
{
    const RaSecretVisitor *visitor = data;
    const char *value = secret->value;
    bool is_word = strlen(value) < MIN_LOGGED_LENGTH ||
                   (!strpbrk(value, G_CSET_DIGITS ":") &&
                    !ra_has_alphanumeric_run(value, strlen(value), MIN_RANDOM_RUN));
    if (!is_word && (secret->is_credential ||
                     (ra_has_random_run(value, MIN_RANDOM_RUN) &&
                      ra_name_secrecy(secret->name, strlen(secret->name)) == RA_SECRET)))
        visitor->visit(secret, visitor->data);
}

void ra_find_secrets_in_log(const char *text, RaSecretVisitor visitor)
{
    find_in_text(text, (RaSecretVisitor){visit_if_not_word, &visitor});
}
