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

static void find_as_written(const char *text, RaSecretVisitor visitor)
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

/* g_str_has_prefix() may first measure the whole text, which can be a long log. */
static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* If an escape of URLs, JSON, HTML or a terminal starts at `at`, appends what it stands for and
 * returns its length. Otherwise returns 0. */
static size_t decode_escape(const char *at, GString *out)
{
    static const char *const fixed[][2] = {
        {"\\/", "/"}, {"\\n", "\n"}, {"\\t", "\t"}, {"&amp;", "&"}, {"&quot;", "\""}};
    size_t prefix = *at == '%' ? 1 : starts_with(at, "\\u00") ? strlen("\\u00") : 0;
    if (prefix > 0 && at[prefix] >= '2' && at[prefix] <= '7' && g_ascii_isxdigit(at[prefix + 1])) {
        g_string_append_c(out, (char)(16 * g_ascii_xdigit_value(at[prefix]) +
                                      g_ascii_xdigit_value(at[prefix + 1])));
        return prefix + 2;
    }
    if (starts_with(at, "\x1b[")) {
        size_t length = 2 + strspn(at + 2, G_CSET_DIGITS ";");
        return at[length] == 'm' ? length + 1 : 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        if (starts_with(at, fixed[i][0])) {
            g_string_append(out, fixed[i][1]);
            return strlen(fixed[i][0]);
        }
    }
    return 0;
}

/* An escape can hide a secret's name, as in api_key%3Dvalue. So each line that has one is searched
 * again without it. */
static void find_in_text(const char *text, RaSecretVisitor visitor)
{
    static const char escape_starts[] = "%\\&\x1b";
    find_as_written(text, visitor);
    for (const char *at = text; (at = strpbrk(at, escape_starts));) {
        while (at > text && at[-1] != '\n')
            at--;
        g_autoptr(GString) line = g_string_new(NULL);
        bool has_escape = false;
        while (*at && *at != '\n') {
            size_t length = strchr(escape_starts, *at) ? decode_escape(at, line) : 0;
            has_escape |= length > 0;
            if (length == 0)
                g_string_append_c(line, *at);
            at += MAX(length, 1);
        }
        if (has_escape)
            find_as_written(line->str, visitor);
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
    RaSecrecy secrecy = ra_name_secrecy(group, length);
    bool is_header = secrecy == RA_RARELY_SECRET && ra_looks_like_random_key(value);
    return secrecy == RA_SECRET || is_header ? g_strndup(group, length) : NULL;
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
                   ra_name_secrecy(before, strlen(before)) > RA_HAS_SECRET_WORD;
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
    /* build_key=3fa2... is a hash, which the record may need. A header or flag holds no hash. */
    bool is_key = ra_looks_like_random_key(value) ||
                  (ra_has_random_run(value, MIN_RANDOM_RUN) &&
                   (strchr(secret->name, '-') ||
                    ra_name_secrecy(secret->name, strlen(secret->name)) == RA_SECRET));
    if (!is_word && (secret->is_credential || is_key))
        visitor->visit(secret, visitor->data);
}

void ra_find_secrets_in_log(const char *text, RaSecretVisitor visitor)
{
    find_in_text(text, (RaSecretVisitor){visit_if_not_word, &visitor});
}
