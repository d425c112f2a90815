#include "base/secrets/text.h"

#include "base/text.h"

#include <string.h>

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define ALPHANUMERIC LETTERS G_CSET_DIGITS

enum {
    MIN_BEARER_LENGTH = 8,    /* so that "bearer of" in a sentence is left alone */
    MIN_QUERY_RUN = 8,        /* of letters and digits in ?key=..., unlike in ?key=train */
    MIN_RANDOM_RUN = 16,      /* of a value that no "=" or ":" ties to its name */
    MAX_SCHEME_LENGTH = 20,   /* AWS4-HMAC-SHA256 */
    MAX_SPACED_LENGTH = 128,  /* of a value with spaces and no quotes */
    MAX_COMMAND_LENGTH = 512, /* between a program and its flag */
    MAX_VALUE_LENGTH = 16384, /* keeps the search linear on a text without separators */
};

typedef enum { FIND_SECRETS, FIND_POSSIBLE_SECRETS } Search;

/* Keys that their issuers mark with a prefix. The run of letters and digits that must follow is
 * shorter where the random part may itself contain "-" and "_". */
static const struct {
    const char *prefix;
    size_t min_run;
} key_shapes[] = {
    {"hf_", 20},  {"ghp_", 20},     {"gho_", 20},        {"ghu_", 20},  {"ghs_", 20},
    {"ghr_", 20}, {"glpat-", 20},   {"github_pat_", 20}, {"sk-", 20},   {"sk_live_", 20},
    {"gsk_", 20}, {"sk_test_", 20}, {"xai-", 20},        {"pplx-", 20}, {"r8_", 20},
    {"npm_", 20}, {"pypi-", 20},    {"nvapi-", 16},      {"xoxb-", 16}, {"xoxp-", 16},
    {"AKIA", 20}, {"ASIA", 20},     {"AIza", 16},
};

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-';
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_name_character(at[length]))
        length++;
    return length;
}

static size_t length_before(const char *text, const char *ends)
{
    size_t length = 0;
    while (length < MAX_VALUE_LENGTH && text[length] && !strchr(ends, text[length]))
        length++;
    for (int back = 0;
         back < 3 && length + back == MAX_VALUE_LENGTH && ((guchar)text[length] & 0xC0U) == 0x80;
         back++)
        length--; /* back to the start of a UTF-8 character */
    return length;
}

/* A value that a quote opens ends at that quote. Any other normally ends at white space, a quote or
 * one of ,;&]. But in a quantity name such as tps[password=my word,batch=1] it may contain spaces,
 * and ends at "]" or at the next ",name=". */
static size_t value_length(const char *value)
{
    if (value[-1] == '>') /* <password>value</password> */
        return length_before(value, "< \t\r\n");
    if (value[-1] == '"' || value[-1] == '\'') {
        size_t quoted = length_before(value, (char[]){value[-1], '\n', '\0'});
        if (value[quoted] == value[-1])
            return quoted - (quoted > 0 && value[-2] == '\\' && value[quoted - 1] == '\\');
    }
    size_t length = 0;
    while (length < MAX_SPACED_LENGTH && !strchr(",[]=\"'\n", value[length]))
        length++;
    const char *end = value + length;
    if (*end == ']' || (*end == ',' && end[1 + strspn(end + 1, ALPHANUMERIC "_.")] == '='))
        return length;
    length = length_before(value, " \t\r\n\"',;&]");
    return length - (length > 0 && value[length - 1] == '\\' && value[length] == '"');
}

/* JSON inside a JSON string has \" for each quote. */
static const char *skip_quote(const char *at)
{
    if (*at == '\\' && at[1] == '"')
        return at + 2;
    return *at == '"' || *at == '\'' ? at + 1 : at;
}

static bool starts_with(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t");
}

static bool is_random_word(const char *at)
{
    g_autofree char *word = g_strndup(at, length_before(at, " \t\r\n\"',;&"));
    return ra_has_random_run(word, MIN_RANDOM_RUN);
}

/* Skips the word that comes before the credential in an Authorization header. A scheme that is not
 * listed is recognised by the random word after it. */
static const char *skip_scheme(const char *at, RaSecrecy secrecy)
{
    static const char *const schemes[] = {"bearer ", "basic ",   "token ",
                                          "apikey ", "api-key ", "key "};
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (starts_with(at, schemes[i]))
            return skip_spaces(at + strlen(schemes[i]));
    size_t length = word_length(at);
    bool is_scheme = secrecy == RA_SECRET && g_ascii_isupper(*at) && length <= MAX_SCHEME_LENGTH &&
                     at[length] == ' ' && is_random_word(at + length + 1);
    return is_scheme ? at + length + 1 : at;
}

/* Skips what opens a value in JSON or Python: a quote, or the start of ["..."] or b'...'. */
static const char *skip_opening(const char *at)
{
    const char *inside = at + (*at == '[' || *at == 'b');
    return skip_quote(skip_quote(inside) > inside ? inside : at);
}

/* Where the value of the name from `name` to `name_end` starts, or NULL if none follows. */
static const char *value_after(const char *name, const char *name_end, bool may_follow_space)
{
    const char *at = skip_quote(name_end);
    bool is_quoted = at > name_end;
    at = is_quoted || starts_with(at, " = ") ? skip_spaces(at) : at;
    if (*at == '=') {
        at += 1 + (at[1] == '>');
        return skip_opening(is_quoted || *name_end == ' ' ? skip_spaces(at) : at);
    }
    if (*at == ':') /* "::" joins the parts of a name in C++ and Rust */
        return at[1] == ':' ? NULL
                            : skip_opening(at + 1 + strspn(at + 1, is_quoted ? " \t\r\n" : " \t"));
    if (is_quoted && *at == ',') { /* ['--api-key', 'value'] or ('Authorization', 'value') */
        const char *start = skip_spaces(at + 1);
        const char *value = skip_opening(start);
        bool is_value =
            *name == '-' ? *value != '-' : is_random_word(skip_scheme(value, RA_SECRET));
        return value > start && is_value ? value : NULL;
    }
    if (*name_end == '>')
        return starts_with(name_end + 1 + length_before(name_end + 1, "<> \t\r\n"), "</")
                   ? name_end + 1
                   : NULL;
    return may_follow_space && *name_end == ' ' ? skip_quote(skip_spaces(name_end)) : NULL;
}

/* "The password: be patient" is a sentence, "Secret: {{answer}}" is a template, and secret:level_2
 * is the name of a task. */
static bool is_prose(const char *name_end, const char *value)
{
    if (name_end[0] != ':')
        return false;
    if (starts_with(name_end + 1, value))
        return !ra_has_random_run(value, MIN_BEARER_LENGTH);
    return name_end[1] == ' ' && !value[strspn(value, LETTERS "{}<>().?")];
}

/* Finds NAME=value, NAME: value, --NAME value or "Bearer value", where NAME is the `length`
 * characters at `word`. A search for possible secrets also finds "password value". */
static bool find_named_value(const char *word, size_t length, Search search, RaSecretSpan *found)
{
    size_t dashes = *word == '-' ? strspn(word, "-") : 0;
    bool is_bearer = length == strlen("bearer") && starts_with(word, "bearer ");
    bool is_flag = dashes > 0 || is_bearer;
    const char *value =
        value_after(word, word + length, is_flag || search == FIND_POSSIBLE_SECRETS);
    RaSecrecy secrecy = value ? ra_name_secrecy(word + dashes, length - dashes) : RA_NOT_SECRET;
    bool is_word_of_sentence = !is_flag && word[length] == ' ' && word[length + 1] != '=';
    if (secrecy == RA_NOT_SECRET || (is_word_of_sentence && secrecy != RA_SECRET))
        return false;
    value = skip_scheme(value, secrecy);
    *found = (RaSecretSpan){.name = word + dashes,
                            .name_length = length - dashes,
                            .value = value,
                            .value_length = value_length(value)};
    g_autofree char *name = g_strndup(found->name, found->name_length);
    if (g_ascii_strcasecmp(name, "cookie") == 0 && word[length] == ':' &&
        value[length_before(value, "= \n")] == '=')
        found->value_length = length_before(value, "\r\n\"'\\"); /* a=1; b=2 */
    g_autofree char *text = g_strndup(value, found->value_length);
    if (search == FIND_POSSIBLE_SECRETS)
        return ra_field_may_be_secret(name, text);
    /* What follows may be the next flag, or the next name, as in "auth: password: value". */
    bool is_next_name =
        (*text == '-' && value[-1] == ' ') ||
        (g_str_has_suffix(text, ":") && ra_name_secrecy(text, strlen(text)) == RA_SECRET);
    bool is_bearer_word = is_bearer && (found->value_length < MIN_BEARER_LENGTH ||
                                        !text[strspn(text, G_CSET_a_2_z ".")]);
    if (is_next_name || (is_bearer && found->value_length < MIN_BEARER_LENGTH) ||
        !ra_field_is_secret(name, text))
        return false;
    found->is_credential =
        ra_field_is_credential(name, text) && !is_bearer_word && !is_prose(word + length, text);
    return true;
}

/* Finds the key in a message such as "invalid token VALUE" or "Incorrect API key provided: VALUE".
 * One word may stand between the two. */
static bool find_key_in_sentence(const char *word, size_t length, RaSecretSpan *found)
{
    static const char *const nouns[] = {"key", "token", "password", "secret"};
    bool is_noun = false;
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++)
        is_noun |= length == strlen(nouns[i]) && starts_with(word, nouns[i]);
    const char *at = word + length;
    for (int skipped = 0; is_noun && skipped < 2 && (*at == ' ' || starts_with(at, ": "));
         skipped++) {
        at += strspn(at, ": \"'(");
        g_autofree char *value = g_strndup(at, word_length(at));
        *found = (RaSecretSpan){.value = at, .value_length = strlen(value), .is_credential = true};
        if (ra_looks_like_random_key(value))
            return true;
        at += strlen(value);
    }
    return false;
}

/* In a URL's query, even "key" and "sig" name credentials. */
static bool find_query_key(const char *word, size_t length, RaSecretSpan *found)
{
    static const char *const names[] = {"key", "token", "sig", "signature", "pass", "pwd", NULL};
    if (word[length] != '=')
        return false;
    const char *last = word + length; /* "Signature" in X-Amz-Signature */
    while (last > word && last[-1] != '-')
        last--;
    g_autofree char *name = g_strndup(last, (gsize)(word + length - last));
    bool is_code = length == strlen("code") && starts_with(word, "code"); /* of OAuth or Azure */
    if (!is_code && !ra_text_is_one_of(name, names))
        return false;
    const char *value = word + length + 1;
    *found =
        (RaSecretSpan){word, length, value, length_before(value, "&# \t\r\n\"',;]\\"), true, false};
    g_autofree char *text = g_strndup(value, found->value_length);
    if (is_code)
        return ra_has_random_run(text, MIN_RANDOM_RUN);
    bool is_word = g_ascii_strcasecmp(name, "key") == 0 ? !ra_has_random_run(text, MIN_QUERY_RUN) &&
                                                              !ra_field_is_secret("token", text)
                                                        : found->value_length < MIN_QUERY_RUN;
    return !is_word && !ra_is_variable_reference(text);
}

/* Finds an API key such as hf_... or sk-proj-..., at the start of `word` or after a hyphen in it.
 * The random part need not follow the prefix directly. */
static bool find_prefixed_key(const char *word, size_t length, RaSecretSpan *found)
{
    const size_t min_length = 20;
    for (size_t i = 0; i + min_length <= length; i++) {
        if (i > 0 && word[i - 1] != '-')
            continue;
        for (size_t j = 0; j < G_N_ELEMENTS(key_shapes); j++) {
            const char *prefix = key_shapes[j].prefix;
            if (word[i] != *prefix || strncmp(word + i, prefix, strlen(prefix)) != 0)
                continue;
            *found = (RaSecretSpan){
                .value = word + i, .value_length = length - i, .is_credential = true};
            return ra_has_alphanumeric_run(word + i, length - i, key_shapes[j].min_run);
        }
    }
    return false;
}

/* A JSON Web Token is three words joined by dots. "eyJ" is {" in base64. */
static bool find_web_token(const char *word, size_t length, RaSecretSpan *found)
{
    if (word[length] != '.' || strncmp(word, "eyJ", strlen("eyJ")) != 0)
        return false;
    length += 1 + word_length(word + length + 1);
    if (word[length] != '.')
        return false;
    length += 1 + word_length(word + length + 1);
    *found = (RaSecretSpan){.value = word, .value_length = length, .is_credential = true};
    return true;
}

/* The body of a PEM block, after "BEGIN ... PRIVATE KEY-----". */
static bool find_private_key(const char *word, RaSecretSpan *found)
{
    static const char start[] = "PRIVATE KEY-----";
    if (*word != *start || strncmp(word, start, strlen(start)) != 0)
        return false;
    const char *body = word + strlen(start);
    *found = (RaSecretSpan){
        .value = body, .value_length = length_before(body, "-"), .is_credential = true};
    return found->value_length > MIN_BEARER_LENGTH &&
           starts_with(body + found->value_length, "-----END");
}

static bool is_login(const char *login, size_t length, RaSecretSpan *found)
{
    const char *colon = memchr(login, ':', length);
    *found = (RaSecretSpan){
        .value = login, .value_length = length, .is_credential = colon, .is_login = colon};
    return length > 0 && !ra_is_variable_reference(colon ? colon + 1 : login);
}

static bool follows_curl(const char *text, const char *at)
{
    const char *start = at;
    while (start > text && at - start < MAX_COMMAND_LENGTH && !strchr("\n;|", start[-1]))
        start--;
    return g_strstr_len(start, at - start, "curl");
}

/* curl's -u user:password, but not docker's -u 1000:1000. */
static bool find_flag_login(const char *text, const char *word, RaSecretSpan *found)
{
    static const char *const flags[] = {"-u ", "--user ", "--user=", "--proxy-user "};
    const char *login = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (starts_with(word, flags[i]))
            login = skip_quote(word + strlen(flags[i]));
    /* -ume:pw. Another program's flag may start with -u too, as in -url:http://... */
    if (!login && word[1] == 'u' && follows_curl(text, word))
        login = skip_quote(word + strlen("-u"));
    return login && g_ascii_isalpha(*login) &&
           is_login(login, length_before(login, " \t\r\n\"'"), found) && found->is_login;
}

/* user:password@host.example without a scheme, as in the address of a proxy. `at` is the colon. */
static bool find_bare_login(const char *at, RaSecretSpan *found)
{
    size_t length = word_length(at + 1);
    if (at[1 + length] != '@' || at[2 + length + word_length(at + 2 + length)] != '.')
        return false;
    g_autofree char *password = g_strndup(at + 1, length);
    *found = (RaSecretSpan){.value = at + 1, .value_length = length, .is_credential = true};
    return ra_has_random_run(password, MIN_BEARER_LENGTH);
}

static bool find_url_login(const char *at, RaSecretSpan *found)
{
    if (strncmp(at, "://", strlen("://")) != 0)
        return false;
    const char *login = at + strlen("://");
    size_t length = length_before(login, "/\" \t\r\n");
    while (length > 0 && login[length] != '@') /* a password may contain "@" too */
        length--;
    /* docker://image@sha256:... names an image, and not a user. */
    return is_login(login, length, found) && !starts_with(login + length, "@sha256:");
}

/* Whoever has the URL of a webhook can use it. Its token is the last part of a path that follows a
 * word such as "hooks" or "webhooks". `at` is the colon after the scheme. */
static bool find_webhook_token(const char *at, RaSecretSpan *found)
{
    if (strncmp(at, "://", strlen("://")) != 0)
        return false;
    const char *url = at + strlen("://");
    g_autofree char *path = g_strndup(url, length_before(url, ":?#\"' \t\r\n,;)]\\"));
    const char *last = strrchr(path, '/');
    if (!last || !(g_str_has_prefix(path, "hooks.") || strstr(path, "/hooks/") ||
                   strstr(path, "/webhook") || strstr(path, ".webhook.")))
        return false;
    const char *token = url + (last + 1 - path);
    *found =
        (RaSecretSpan){.value = token, .value_length = word_length(token), .is_credential = true};
    g_autofree char *value = g_strndup(token, found->value_length);
    return ra_has_random_run(value, MIN_RANDOM_RUN);
}

/* The Signature=... at the end of an AWS Authorization header. */
static bool find_signature(const char *word, size_t length, RaSecretSpan *found)
{
    const size_t digits = 64;
    if (length != strlen("Signature") || strncmp(word, "Signature=", length + 1) != 0)
        return false;
    *found = (RaSecretSpan){word, length, word + length + 1, digits, true, false};
    return word_length(found->value) == digits;
}

static bool find_next(const char *text, const char *at, Search search, RaSecretSpan *found)
{
    while (*at) {
        size_t length = word_length(at);
        if (length == 0) {
            if (*at == ':' && (find_url_login(at, found) || find_bare_login(at, found) ||
                               find_webhook_token(at, found)))
                return true;
            /* The name in ${NAME:...} has no value. It is a placeholder, or a shell's variable. */
            at += at[0] == '$' && at[1] == '{' ? 2 + length_before(at + 2, "}:-$ ") : 1;
            continue;
        }
        bool is_in_query = at > text && (at[-1] == '?' || at[-1] == '&');
        if (find_prefixed_key(at, length, found) || find_web_token(at, length, found) ||
            find_private_key(at, found) || (*at == '-' && find_flag_login(text, at, found)) ||
            (is_in_query && find_query_key(at, length, found)) ||
            find_signature(at, length, found) || find_named_value(at, length, search, found) ||
            find_key_in_sentence(at, length, found))
            return true;
        at += length;
    }
    return false;
}

bool ra_next_secret(const char *text, const char **position, RaSecretSpan *found)
{
    if (!find_next(text, *position, FIND_SECRETS, found))
        return false;
    *position = found->value + found->value_length;
    return true;
}

bool ra_text_may_have_secret(const char *text)
{
    RaSecretSpan found = {0};
    return find_next(text, text, FIND_POSSIBLE_SECRETS, &found);
}
