#include "bundle/privacy.h"

#include "launch/secrets.h"

#include <string.h>

typedef enum { USER, HOST, SECRET, KINDS } Kind;

static const struct {
    const char *stand_in;
    const char *noun;
} kinds[KINDS] = {{"user", "user name"}, {"host", "host name"}, {"secret", "secret"}};

/* Not every name that ends in "token" or "key": eos_token and sort_key are settings. */
#define SECRET_NAME                                                                                \
    "(?:(?:api|access|secret|private|auth|bearer|session|hf|hub|github|gh)[_-]?(?:key|token)|"     \
    "password|passwd|passphrase|secret|credentials?|authorization|cookie)"
#define WORD_START "(?<![\\w-])(?:--)?"
#define USER_NAME "(?:user|user_?name|logname)"
#define HOST_NAME "(?:host|host_?name|node_?name)"

/* What follows a name, as in a command, a header or the name of a row: tps[host=my box]. */
#define IS "[\"']?(?:=|: ?)[\"']?"
#define VALUE                                                                                      \
    "(?:(?:bearer|basic) )?+(?!(?:true|false|none|null)\\b|[$-])"                                  \
    "([^,\\[\\]=\"']++(?=\\]|,[\\w.]++=)|[^\\s\"',;&\\]]++)"

/* No UTF-8 has this byte. It tells the stand-in user1 from a user of that name, while one pattern
 * after another goes over a text. */
#define MARK "\xFF"

/* A token this long is no piece of a model's text. */
enum { LONG_TOKEN = 20 };

/* A pattern that `is_for_keys` picks fields to hide whole. Of any other, group 1 is hidden. */
static const struct {
    Kind kind;
    bool is_for_keys;
    const char *pattern;
    size_t shortest;
} patterns[] = {
    {USER, true, "(?:^|\\.|--)" USER_NAME "$", 1},
    {HOST, true, "(?:^|\\.|--)(?:machine\\.name|machine\\.node|" HOST_NAME ")$", 1},
    {SECRET, true, SECRET_NAME "$", 1},
    {SECRET, true, WORD_START "token$", LONG_TOKEN},
    {USER, false, WORD_START USER_NAME "=" VALUE, 1},
    {HOST, false, WORD_START HOST_NAME "=" VALUE, 1},
    {SECRET, false, "://([^/@\\s$]++)@", 1},
    {SECRET, false, SECRET_NAME IS VALUE, 1},
    {SECRET, false, "--(?:\\w++-)?" SECRET_NAME " [\"']?" VALUE, 1},
    {SECRET, false, "(?:" WORD_START "token" IS "|--token )" VALUE, LONG_TOKEN},
    {SECRET, false,
     "(?-i)\\b((?:hf_|gh[pousr]_|github_pat_|glpat-|sk-)(?=[\\w-]{0,24}[A-Za-z0-9]{20})[\\w-]++)",
     1},
    {USER, false, ":[/\\\\]++Users[/\\\\]++([^/\\\\\"',;:$]++)(?=[/\\\\])", 1}, /* with spaces */
    {USER, false, "(?-i)(?:/home\\d*|/Users|:\\\\++Users)[/\\\\]++([^/\\\\\\s\"',;:$\\])]++)", 1},
    {USER, false, "(?-i)__(?:home|Users)__(\\S+?)__", 1}, /* as lm-evaluation-harness has paths */
};

struct RaPrivacy {
    RaSecrets *secrets;
    GRegex *own_home; /* or NULL */
    char *own_home_as_usual;
    GRegex *regexes[G_N_ELEMENTS(patterns)];
    GHashTable *stand_ins[KINDS]; /* marked, by what they hide; each also hides itself */
    guint counts[KINDS];
    bool hid_variable;
};

static GRegex *compile(const char *pattern, GRegexCompileFlags flags)
{
    GRegex *regex = g_regex_new(pattern, flags | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_assert(regex);
    return regex;
}

/* A home directory in an unusual place is first spelled like the others. */
static void learn_home(RaPrivacy *privacy, const char *given)
{
    g_autofree char *home = given && *given == '/' ? g_canonicalize_filename(given, NULL) : NULL;
    if (!home || strlen(home) <= 2 || !g_utf8_validate(home, -1, NULL))
        return;
    g_autofree char *escaped = g_regex_escape_string(home, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.])%s(?![\\w.-])", escaped);
    privacy->own_home = compile(pattern, 0);
    privacy->own_home_as_usual =
        g_strconcat("/home", g_strdelimit(strrchr(home, '/'), " \"',;:$\\", '_'), NULL);
}

RaPrivacy *ra_privacy_new(char **environment)
{
    RaPrivacy *privacy = g_new0(RaPrivacy, 1);
    privacy->secrets = ra_secrets_new();
    ra_secrets_learn(privacy->secrets, environment);
    learn_home(privacy, g_environ_getenv(environment, "HOME"));
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        privacy->regexes[i] = compile(patterns[i].pattern, G_REGEX_CASELESS);
    for (Kind kind = 0; kind < KINDS; kind++)
        privacy->stand_ins[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return privacy;
}

void ra_privacy_free(RaPrivacy *privacy)
{
    ra_secrets_free(privacy->secrets);
    g_clear_pointer(&privacy->own_home, g_regex_unref);
    g_free(privacy->own_home_as_usual);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        g_regex_unref(privacy->regexes[i]);
    for (Kind kind = 0; kind < KINDS; kind++)
        g_hash_table_unref(privacy->stand_ins[kind]);
    g_free(privacy);
}

static const char *stand_in_for(RaPrivacy *privacy, Kind kind, const char *value)
{
    GHashTable *known = privacy->stand_ins[kind];
    const char *found = g_hash_table_lookup(known, value);
    if (found)
        return found;
    char *stand_in = g_strdup_printf(MARK "%s%u", kinds[kind].stand_in, ++privacy->counts[kind]);
    g_hash_table_insert(known, g_strdup(stand_in), g_strdup(stand_in));
    g_hash_table_insert(known, g_strdup(value), stand_in);
    return stand_in;
}

static char *replace_matches(RaPrivacy *privacy, size_t index, const char *text)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int copied = 0;
    for (g_regex_match(privacy->regexes[index], text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 1, &start, &end);
        if ((size_t)(end - start) < patterns[index].shortest)
            continue;
        g_autofree char *value = g_strndup(text + start, (gsize)(end - start));
        g_string_append_len(out, text + copied, start - copied);
        g_string_append(out, stand_in_for(privacy, patterns[index].kind, value));
        copied = end;
    }
    return g_string_free(g_string_append(out, text + copied), FALSE);
}

/* Takes `with`, which may be NULL. Returns whether the text is now another. */
static bool exchange(char **text, char *with)
{
    if (!with || g_str_equal(*text, with)) {
        g_free(with);
        return false;
    }
    g_free(*text);
    *text = with;
    return true;
}

static char *without_marks(const char *text)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, MARK, "", 0);
    return g_string_free(copy, FALSE);
}

static bool hide_within(RaPrivacy *privacy, char **text)
{
    if (!*text)
        return false;
    bool changed = exchange(text, ra_secrets_hide(privacy->secrets, *text));
    privacy->hid_variable |= changed;
    if (!strpbrk(*text, "/\\=:_-")) /* which every pattern needs */
        return changed;
    if (privacy->own_home)
        changed |= exchange(text, g_regex_replace_literal(privacy->own_home, *text, -1, 0,
                                                          privacy->own_home_as_usual, 0, NULL));
    g_autofree char *marked = g_strdup(*text);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (!patterns[i].is_for_keys)
            exchange(&marked, replace_matches(privacy, i, marked));
    return exchange(text, without_marks(marked)) || changed;
}

static bool hide_field(RaPrivacy *privacy, const char *key, char **value)
{
    for (size_t i = 0; *value && **value != '$' && i < G_N_ELEMENTS(patterns); i++)
        if (patterns[i].is_for_keys && strlen(*value) >= patterns[i].shortest &&
            g_regex_match(privacy->regexes[i], key, 0, NULL))
            return exchange(value, without_marks(stand_in_for(privacy, patterns[i].kind, *value)));
    return hide_within(privacy, value);
}

/* In a list such as ["--api-key", "value"], a flag is the key of the word after it. */
static bool hide_in(RaPrivacy *privacy, cJSON *node, const char *parent_key)
{
    const cJSON *before = node->prev && node->prev->next == node ? node->prev : NULL;
    bool follows_flag =
        before && cJSON_IsString(before) && g_str_has_prefix(before->valuestring, "--");
    g_autofree char *key = node->string   ? g_strconcat(parent_key, ".", node->string, NULL)
                           : follows_flag ? g_strdup(before->valuestring)
                                          : g_strdup(parent_key);
    bool changed = hide_within(privacy, &node->string);
    changed |= hide_field(privacy, key, &node->valuestring);
    for (cJSON *child = node->child; child; child = child->next)
        changed |= hide_in(privacy, child, key);
    return changed;
}

const char *ra_privacy_hide(RaPrivacy *privacy, cJSON *document)
{
    const char *first = NULL;
    for (cJSON *member = document->child; member; member = member->next)
        if (hide_in(privacy, member, "") && !first)
            first = member->string;
    return first;
}

char *ra_privacy_summary(const RaPrivacy *privacy)
{
    GString *out = g_string_new(privacy->hid_variable ? "secrets of the environment" : "");
    for (Kind kind = 0; kind < KINDS; kind++)
        if (privacy->counts[kind] > 0)
            g_string_append_printf(out, "%s%u %s%s", out->len > 0 ? ", " : "",
                                   privacy->counts[kind], kinds[kind].noun,
                                   privacy->counts[kind] > 1 ? "s" : "");
    return g_string_free(out, FALSE);
}
