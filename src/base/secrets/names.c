#include "base/secrets/names.h"

#include "base/text.h"
#include "base/words.h"

#include <string.h>

enum {
    MIN_CREDENTIAL_LENGTH = 20,
    MIN_RANDOM_RUN = 12, /* letters and digits in a row, as in the last group of a UUID */
    MIN_KEY_RUN = 16,    /* the same, where the name says little */
    MIN_PASSWORD_RUN = 8,
};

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
    RaSecrecy secrecy; /* unless a qualifier decides */
    unsigned flags;
} SecretWord;

static const SecretWord secret_words[] = {
    {"secret", RA_SECRET, MAY_BE_JOINED | IN_ANY_PLACE},
    {"password", RA_SECRET, MAY_BE_JOINED | IN_ANY_PLACE},
    {"passwd", RA_SECRET, MAY_BE_JOINED},
    {"passphrase", RA_SECRET, MAY_BE_JOINED},
    {"credential", RA_SECRET, MAY_BE_JOINED},
    {"credentials", RA_SECRET, MAY_BE_JOINED},
    {"authorization", RA_SECRET, MAY_BE_JOINED},
    {"cookie", RA_SECRET, MAY_BE_JOINED},
    {"auth", RA_SECRET, 0},
    {"jwt", RA_SECRET, 0},
    {"key", RA_POSSIBLY_SECRET, MAY_BE_JOINED | HAS_QUALIFIER},
    {"token", RA_POSSIBLY_SECRET, MAY_BE_JOINED | HAS_QUALIFIER},
    {"pass", RA_NOT_SECRET, HAS_QUALIFIER}, /* db_pass is a secret, but "pass" alone is a result */
    {"pat", RA_NOT_SECRET, HAS_QUALIFIER},  /* personal access token */
    {"bearer", RA_SECRET, NOT_FOR_VARIABLES},
    {"auth", RA_SECRET, MAY_BE_JOINED | NOT_FOR_VARIABLES}, /* oauth, BASICAUTH */
    {"jwt", RA_SECRET, MAY_BE_JOINED | NOT_FOR_VARIABLES},
    {"secrets", RA_SECRET, IN_ANY_PLACE | NOT_FOR_VARIABLES},
    {"passwords", RA_SECRET, IN_ANY_PLACE | NOT_FOR_VARIABLES},
    {"keys", RA_NOT_SECRET, HAS_QUALIFIER | NOT_FOR_VARIABLES},
    {"pwd", RA_NOT_SECRET, HAS_QUALIFIER | NOT_FOR_VARIABLES},
    {"tokens", RA_HAS_SECRET_WORD, NOT_FOR_VARIABLES},
    {"header", RA_RARELY_SECRET, NOT_FOR_VARIABLES},
    {"headers", RA_RARELY_SECRET, NOT_FOR_VARIABLES},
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
static RaSecrecy qualified_secrecy(const SecretWord *entry, const char *previous, const char *word)
{
    /* "api" in "apikey" */
    g_autofree char *prefix = g_strndup(word, strlen(word) - strlen(entry->text));
    const char *qualifier = *prefix ? prefix : previous;
    /* The end of the qualifier is enough for serpapi_key, but high_pass is not a GitHub secret. */
    for (const char *const *known = secret_qualifiers; *known; known++)
        if (entry->secrecy == RA_NOT_SECRET ? g_str_equal(qualifier, *known)
                                            : g_str_has_suffix(qualifier, *known))
            return RA_SECRET;
    if (g_strv_contains(harmless_qualifiers, qualifier))
        return RA_NOT_SECRET;
    /* "key" alone usually names a table's column. */
    bool is_bare_key = !*qualifier && g_str_equal(word, "key");
    return is_bare_key ? RA_HAS_SECRET_WORD : MAX(entry->secrecy, RA_HAS_SECRET_WORD);
}

static RaSecrecy secrecy_of_words(const char *name, bool is_last_word_only)
{
    g_auto(GStrv) words = ra_split_words(name);
    RaSecrecy secrecy = RA_NOT_SECRET;
    for (guint i = 0; words[i]; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(secret_words); j++) {
            const SecretWord *entry = &secret_words[j];
            bool counts = !words[i + 1] || (entry->flags & IN_ANY_PLACE && !is_last_word_only);
            if (!matches(entry, words[i]))
                continue;
            RaSecrecy found = entry->flags & HAS_QUALIFIER
                                  ? qualified_secrecy(entry, i > 0 ? words[i - 1] : "", words[i])
                                  : entry->secrecy;
            secrecy = MAX(secrecy, counts ? found : MIN(found, RA_HAS_SECRET_WORD));
        }
    }
    return secrecy;
}

/* A quick test that allocates nothing. Nearly every name in a long log or table fails it. */
static bool contains_secret_word(const char *name, size_t length)
{
    static guint32 second_letters['z' - 'a' + 1]; /* one bit for each, by the first letter */
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (const SecretWord *word = secret_words;
             word < secret_words + G_N_ELEMENTS(secret_words); word++)
            second_letters[word->text[0] - 'a'] |= 1U << (word->text[1] - 'a');
        g_once_init_leave(&is_filled, 1);
    }
    for (size_t i = 0; i + 1 < length; i++) {
        if (!g_ascii_isalpha(name[i]) || !g_ascii_isalpha(name[i + 1]) ||
            !(second_letters[(name[i] | ' ') - 'a'] >> ((name[i + 1] | ' ') - 'a') & 1))
            continue;
        for (size_t j = 0; j < G_N_ELEMENTS(secret_words); j++)
            if (secret_words[j].text[0] == (name[i] | ' ') &&
                g_ascii_strncasecmp(name + i, secret_words[j].text, strlen(secret_words[j].text)) ==
                    0)
                return true;
    }
    return false;
}

static RaSecrecy secrecy_of(const char *name, size_t length, bool is_last_word_only)
{
    if (!contains_secret_word(name, length))
        return RA_NOT_SECRET;
    while (length > 0 && !g_ascii_isalpha(name[length - 1])) /* api_key_2 is an api_key */
        length--;
    g_autofree char *stem = g_strndup(name, length);
    /* A capital letter starts a new word in dbPass, but not in passWord, so try both readings. */
    g_autofree char *lower_case = g_ascii_strdown(stem, -1);
    RaSecrecy as_written = secrecy_of_words(stem, is_last_word_only);
    RaSecrecy as_lower_case = g_str_equal(stem, lower_case)
                                  ? RA_NOT_SECRET
                                  : secrecy_of_words(lower_case, is_last_word_only);
    return MAX(as_written, as_lower_case);
}

RaSecrecy ra_name_secrecy(const char *name, size_t length)
{
    return secrecy_of(name, length, false);
}

bool ra_client_argument_may_be_secret(const char *name)
{
    return ra_name_secrecy(name, strlen(name)) > RA_HAS_SECRET_WORD ||
           g_ascii_strcasecmp(name, "key") == 0;
}

bool ra_has_alphanumeric_run(const char *text, size_t length, size_t min_run)
{
    size_t run = 0;
    for (size_t i = 0; i < length && run < min_run; i++)
        run = g_ascii_isalnum(text[i]) ? run + 1 : 0;
    return run >= min_run;
}

bool ra_has_random_run(const char *value, size_t min_run)
{
    for (const char *at = value; *at;) {
        size_t run = 0;
        size_t digits = 0;
        for (; g_ascii_isalnum(at[run]); run++)
            digits += g_ascii_isdigit(at[run]);
        if (run >= min_run && digits > 0 && digits < run)
            return true;
        at += MAX(run, 1);
    }
    return false;
}

static bool is_random_word(const char *value, size_t min_run)
{
    bool is_hash = !value[strspn(value, G_CSET_DIGITS "abcdef")];
    return ra_has_random_run(value, min_run) && !strpbrk(value, " </") && !is_hash;
}

bool ra_looks_like_random_key(const char *value)
{
    return is_random_word(value, MIN_KEY_RUN);
}

static bool ends_with(const char *name, const char *end)
{
    size_t length = strlen(name);
    return length >= strlen(end) && g_ascii_strcasecmp(name + length - strlen(end), end) == 0;
}

/* A token or a password may be short. But an ordinary setting under such a name is a word, a number
 * or a path, and does not mix letters and digits. */
static bool is_short_credential(const char *name, const char *value)
{
    return (ends_with(name, "token") || ends_with(name, "pwd") || ends_with(name, "pass")) &&
           is_random_word(value, MIN_PASSWORD_RUN);
}

/* A credential is long, has no space or "<" (as in <|endoftext|>), and has a long run of letters
 * and digits. A field named just "token" needs no such run, because vocabulary tokens are short. */
static bool looks_like_credential(const char *name, const char *value)
{
    size_t length = strlen(value);
    if (length < MIN_CREDENTIAL_LENGTH || strpbrk(value, " <"))
        return false;
    return g_ascii_strcasecmp(name + strspn(name, "-"), "token") == 0 ||
           ra_has_alphanumeric_run(value, length, MIN_RANDOM_RUN);
}

bool ra_is_variable_reference(const char *value)
{
    if (*value != '$')
        return false;
    size_t length = MAX(strspn(value + 1, G_CSET_A_2_Z G_CSET_DIGITS "_"),
                        strspn(value + 1, G_CSET_a_2_z G_CSET_DIGITS "_"));
    return strchr("{(", value[1]) || (length > 0 && strchr(" \"'/@:&", value[1 + length]));
}

bool ra_field_is_secret(const char *name, const char *value)
{
    static const char *const harmless_values[] = {"",         "true",    "false", "none", "null",
                                                  "on",       "off",     "yes",   "no",   "enabled",
                                                  "disabled", "default", NULL};
    RaSecrecy secrecy = ra_name_secrecy(name, strlen(name));
    if (secrecy == RA_NOT_SECRET || ra_is_variable_reference(value) ||
        ra_text_is_one_of(value, harmless_values))
        return false;
    return secrecy == RA_SECRET || is_short_credential(name, value) ||
           (secrecy == RA_HAS_SECRET_WORD ? ra_looks_like_random_key(value)
                                          : looks_like_credential(name, value));
}

bool ra_field_is_credential(const char *name, const char *value)
{
    RaSecrecy secrecy = secrecy_of(name, strlen(name), true);
    /* Under "auth" or "jwt", a word such as basic, oauth2 or RS256 names a method. */
    bool is_method = (ends_with(name, "auth") || ends_with(name, "jwt")) &&
                     !value[strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] &&
                     !ra_has_random_run(value, MIN_PASSWORD_RUN);
    if (secrecy == RA_SECRET)
        return !is_method;
    /* A key may identify a data set or a row, but a long random token only grants access. */
    return secrecy == RA_POSSIBLY_SECRET && ends_with(name, "token") &&
           looks_like_credential(name, value);
}

bool ra_field_may_be_secret(const char *name, const char *value)
{
    RaSecrecy secrecy = ra_name_secrecy(name, strlen(name));
    bool is_integer = !value[strspn(value, G_CSET_DIGITS)]; /* such as a token's id */
    return secrecy == RA_SECRET || (secrecy == RA_POSSIBLY_SECRET && !is_integer) ||
           ra_field_is_secret(name, value);
}
