#include "base/secrets.h"

#include "base/text.h"
#include "base/words.h"

#include <string.h>

#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
#define NAME_CHARACTERS ALPHANUMERIC "_-"

enum {
    MIN_CREDENTIAL_LENGTH = 20,
    MIN_RANDOM_RUN = 12,      /* letters and digits in a row, as in the last group of a UUID */
    MIN_BEARER_LENGTH = 8,    /* so that "bearer of" in a sentence is left alone */
    MAX_VALUE_LENGTH = 16384, /* keeps the search linear on a text without separators */
};

typedef enum { NOT_SECRET, RARELY_SECRET, POSSIBLY_SECRET, SECRET } Secrecy;

typedef enum { FIND_SECRETS, FIND_POSSIBLE_SECRETS } Search;

typedef enum {
    MAY_BE_JOINED = 1 << 0, /* also counts as the end of a longer word: PGPASSWORD, apikey */
    IN_ANY_PLACE = 1 << 1, /* counts anywhere in a name. Without this flag, only as the last word */
    HAS_QUALIFIER = 1 << 2, /* the previous word can override `secrecy`: api_key, eos_token */
    /* Ignored in the names of environment variables. Set it on every word that you add: changing
     * which variables are secret would stop existing studies from resuming. */
    NOT_FOR_VARIABLES = 1 << 3,
} WordFlags;

typedef struct {
    const char *text;
    Secrecy secrecy; /* unless a qualifier decides */
    unsigned flags;
} SecretWord;

static const SecretWord secret_words[] = {
    {"secret", SECRET, MAY_BE_JOINED | IN_ANY_PLACE},
    {"password", SECRET, MAY_BE_JOINED | IN_ANY_PLACE},
    {"passwd", SECRET, MAY_BE_JOINED},
    {"passphrase", SECRET, MAY_BE_JOINED},
    {"credential", SECRET, MAY_BE_JOINED},
    {"credentials", SECRET, MAY_BE_JOINED},
    {"authorization", SECRET, MAY_BE_JOINED},
    {"cookie", SECRET, MAY_BE_JOINED},
    {"auth", SECRET, 0},
    {"jwt", SECRET, 0},
    {"key", POSSIBLY_SECRET, MAY_BE_JOINED | HAS_QUALIFIER},
    {"token", POSSIBLY_SECRET, MAY_BE_JOINED | HAS_QUALIFIER},
    {"pass", NOT_SECRET, HAS_QUALIFIER}, /* db_pass is a secret, but "pass" alone is a result */
    {"pat", NOT_SECRET, HAS_QUALIFIER},  /* personal access token */
    {"bearer", SECRET, NOT_FOR_VARIABLES},
    {"auth", SECRET, MAY_BE_JOINED | NOT_FOR_VARIABLES}, /* oauth, BASICAUTH */
    {"jwt", SECRET, MAY_BE_JOINED | NOT_FOR_VARIABLES},
    {"secrets", SECRET, IN_ANY_PLACE | NOT_FOR_VARIABLES},
    {"passwords", SECRET, IN_ANY_PLACE | NOT_FOR_VARIABLES},
    {"header", RARELY_SECRET, NOT_FOR_VARIABLES},
    {"headers", RARELY_SECRET, NOT_FOR_VARIABLES},
};

/* A qualifier is the word before "key", "token", "pass" or "pat". These make the name a secret. */
static const char *const secret_qualifiers[] = {
    "api", "access", "secret", "private", "auth", "bearer", "session", "refresh", "hf",
    "hub", "github", "gh",     "gitlab",  "db",   "admin",  "user",    NULL};

/* These make the name harmless: eos_token, ms_per_token, sort_key. */
static const char *const harmless_qualifiers[] = {
    "eos",  "bos",    "eot",     "pad",  "unk",    "sep",  "cls",   "mask",   "stop",   "start",
    "end",  "prefix", "first",   "next", "last",   "per",  "max",   "input",  "output", "prompt",
    "sort", "cache",  "primary", "row",  "column", "text", "label", "answer", NULL};

/* Hugging Face, GitHub, GitLab and OpenAI. */
static const char *const key_prefixes[] = {"hf_",  "ghp_",        "gho_",   "ghu_", "ghs_",
                                           "ghr_", "github_pat_", "glpat-", "sk-",  NULL};

static bool matches(const SecretWord *entry, const char *word)
{
    return entry->flags & MAY_BE_JOINED ? g_str_has_suffix(word, entry->text)
                                        : g_str_equal(word, entry->text);
}

bool ra_variable_name_is_secret(const char *name)
{
    g_auto(GStrv) words = ra_split_words(name);
    for (char **word = words; *word; word++)
        for (size_t i = 0; i < G_N_ELEMENTS(secret_words); i++)
            if (!(secret_words[i].flags & NOT_FOR_VARIABLES) && matches(&secret_words[i], *word))
                return true;
    return false;
}

/* `word` matches `entry`, and `previous` is the word before it, or "". */
static Secrecy qualified_secrecy(const SecretWord *entry, const char *previous, const char *word)
{
    /* "api" in "apikey" */
    g_autofree char *prefix = g_strndup(word, strlen(word) - strlen(entry->text));
    const char *qualifier = *prefix ? prefix : previous;
    /* The end of the qualifier is enough for serpapi_key, but high_pass is not a GitHub secret. */
    for (const char *const *known = secret_qualifiers; *known; known++)
        if (entry->secrecy == NOT_SECRET ? g_str_equal(qualifier, *known)
                                         : g_str_has_suffix(qualifier, *known))
            return SECRET;
    /* "key" alone usually names a table's column. */
    bool is_bare_key = !*qualifier && g_str_equal(word, "key");
    return is_bare_key || g_strv_contains(harmless_qualifiers, qualifier) ? NOT_SECRET
                                                                          : entry->secrecy;
}

static Secrecy secrecy_of_words(const char *name)
{
    g_auto(GStrv) words = ra_split_words(name);
    Secrecy secrecy = NOT_SECRET;
    for (guint i = 0; words[i]; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(secret_words); j++) {
            const SecretWord *entry = &secret_words[j];
            if ((words[i + 1] && !(entry->flags & IN_ANY_PLACE)) || !matches(entry, words[i]))
                continue;
            Secrecy found = entry->flags & HAS_QUALIFIER
                                ? qualified_secrecy(entry, i > 0 ? words[i - 1] : "", words[i])
                                : entry->secrecy;
            secrecy = MAX(secrecy, found);
        }
    }
    return secrecy;
}

static Secrecy secrecy_of(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && !g_ascii_isalpha(name[length - 1])) /* api_key_2 is an api_key */
        length--;
    g_autofree char *stem = g_strndup(name, length);
    /* A capital letter starts a new word in dbPass, but not in passWord, so try both readings. */
    g_autofree char *lower_case = g_ascii_strdown(stem, -1);
    Secrecy as_written = secrecy_of_words(stem);
    Secrecy as_lower_case =
        g_str_equal(stem, lower_case) ? NOT_SECRET : secrecy_of_words(lower_case);
    return MAX(as_written, as_lower_case);
}

bool ra_client_argument_may_be_secret(const char *name)
{
    return secrecy_of(name) != NOT_SECRET || g_ascii_strcasecmp(name, "key") == 0;
}

static bool has_alphanumeric_run(const char *text, size_t length, size_t min_run)
{
    size_t run = 0;
    for (size_t i = 0; i < length && run < min_run; i++)
        run = g_ascii_isalnum(text[i]) ? run + 1 : 0;
    return run >= min_run;
}

/* A credential is long, has no space or "<" (as in <|endoftext|>), and has a long run of letters
 * and digits. A field named just "token" needs no such run, because vocabulary tokens are short. */
static bool looks_like_credential(const char *name, const char *value)
{
    size_t length = strlen(value);
    if (length < MIN_CREDENTIAL_LENGTH || strpbrk(value, " <"))
        return false;
    return g_ascii_strcasecmp(name + strspn(name, "-"), "token") == 0 ||
           has_alphanumeric_run(value, length, MIN_RANDOM_RUN);
}

bool ra_field_is_secret(const char *name, const char *value)
{
    static const char *const harmless_values[] = {"", "true", "false", "none", "null", NULL};
    Secrecy secrecy = secrecy_of(name);
    if (secrecy == NOT_SECRET || *value == '$' || ra_text_is_one_of(value, harmless_values))
        return false;
    return secrecy == SECRET || looks_like_credential(name, value);
}

bool ra_field_may_be_secret(const char *name, const char *value)
{
    Secrecy secrecy = secrecy_of(name);
    bool is_integer = !value[strspn(value, G_CSET_DIGITS)]; /* such as a token's id */
    return secrecy == SECRET || (secrecy == POSSIBLY_SECRET && !is_integer) ||
           ra_field_is_secret(name, value);
}

static size_t length_before(const char *text, const char *ends)
{
    size_t length = 0;
    while (length < MAX_VALUE_LENGTH && text[length] && !strchr(ends, text[length]))
        length++;
    return length;
}

/* A value normally ends at white space, a quote or one of ,;&]. But in a quantity name such as
 * tps[password=my word,batch=1] it may contain spaces, and ends at "]" or at the next ",name=". */
static size_t value_length(const char *value)
{
    size_t length = length_before(value, ",[]=\"'");
    const char *end = value + length;
    if (*end == ']' || (*end == ',' && end[1 + strspn(end + 1, ALPHANUMERIC "_.")] == '='))
        return length;
    return length_before(value, " \t\r\n\"',;&]");
}

static const char *skip_quote(const char *at)
{
    return *at == '"' || *at == '\'' ? at + 1 : at;
}

static bool starts_with(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static const char *skip_word(const char *at, const char *word)
{
    return starts_with(at, word) ? at + strlen(word) : at;
}

/* Where the value of the name that ends at `name_end` starts, or NULL if none follows. */
static const char *value_after(const char *name_end, bool may_follow_space)
{
    const char *at = skip_quote(name_end);
    if (*at == '=')
        at++;
    else if (*at == ':')
        at += at[1] == ' ' ? 2 : 1;
    else if (may_follow_space && *name_end == ' ')
        at = name_end + strspn(name_end, " ");
    else
        return NULL;
    return skip_word(skip_word(skip_quote(at), "bearer "), "basic ");
}

/* Finds NAME=value, NAME: value, --NAME value or "Bearer value", where NAME is the `length`
 * characters at `word`. A search for possible secrets also finds "password value". */
static bool find_named_value(const char *word, size_t length, Search search, RaSecretSpan *found)
{
    size_t dashes = strspn(word, "-");
    bool is_bearer = starts_with(word, "bearer ");
    bool is_flag = dashes > 0 || is_bearer;
    const char *value = value_after(word + length, is_flag || search == FIND_POSSIBLE_SECRETS);
    g_autofree char *name = value ? g_strndup(word + dashes, length - dashes) : NULL;
    Secrecy secrecy = name ? secrecy_of(name) : NOT_SECRET;
    bool is_word_of_sentence = !is_flag && word[length] == ' ';
    if (secrecy == NOT_SECRET || (is_word_of_sentence && secrecy != SECRET))
        return false;
    *found = (RaSecretSpan){word + dashes, length - dashes, value, value_length(value)};
    g_autofree char *text = g_strndup(value, found->value_length);
    if (search == FIND_POSSIBLE_SECRETS)
        return ra_field_may_be_secret(name, text);
    /* What follows may be the next flag, or the next name, as in "auth: password: value". */
    bool is_next_name = *text == '-' || (g_str_has_suffix(text, ":") && secrecy_of(text) == SECRET);
    return !is_next_name && !(is_bearer && found->value_length < MIN_BEARER_LENGTH) &&
           ra_field_is_secret(name, text);
}

/* Finds an API key such as hf_... or sk-proj-..., at the start of `word` or after a hyphen in it.
 * The random part need not follow the prefix directly. */
static bool find_prefixed_key(const char *word, size_t length, RaSecretSpan *found)
{
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && word[i - 1] != '-')
            continue;
        for (const char *const *prefix = key_prefixes; *prefix; prefix++) {
            if (strncmp(word + i, *prefix, strlen(*prefix)) != 0)
                continue;
            *found = (RaSecretSpan){.value = word + i, .value_length = length - i};
            return has_alphanumeric_run(word + i, length - i, MIN_CREDENTIAL_LENGTH);
        }
    }
    return false;
}

static bool find_url_login(const char *at, RaSecretSpan *found)
{
    if (strncmp(at, "://", strlen("://")) != 0)
        return false;
    const char *login = at + strlen("://");
    size_t length = strcspn(login, "/@ \t\r\n");
    *found = (RaSecretSpan){.value = login, .value_length = length};
    const char *colon = memchr(login, ':', length);
    const char *password = colon ? colon + 1 : login;
    if (*password == '$') /* the name of a variable */
        return false;
    /* docker://image@sha256:... names an image, and not a user. */
    return length > 0 && login[length] == '@' && !starts_with(login + length, "@sha256:");
}

static bool find_next(const char *text, Search search, RaSecretSpan *found)
{
    for (const char *at = text; *at;) {
        size_t length = strspn(at, NAME_CHARACTERS);
        if (length == 0 && find_url_login(at, found))
            return true;
        if (length > 0 &&
            (find_prefixed_key(at, length, found) || find_named_value(at, length, search, found)))
            return true;
        at += MAX(length, 1);
    }
    return false;
}

bool ra_next_secret(const char **position, RaSecretSpan *found)
{
    if (!find_next(*position, FIND_SECRETS, found))
        return false;
    *position = found->value + found->value_length;
    return true;
}

bool ra_text_may_have_secret(const char *text)
{
    RaSecretSpan found = {0};
    return find_next(text, FIND_POSSIBLE_SECRETS, &found);
}
