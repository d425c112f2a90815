#include "record/names/infer_kind.h"

#include "base/words.h"
#include "record/names/vocabulary.h"

#include <stdbool.h>
#include <string.h>

/* Looks up `word`, or the pair previous_word. If that fails, tries again with # in place of a
 * trailing number, so that pp512 matches pp#. */
static const RaNameList *find_term(const char *previous, const char *word, RaNameMatch match)
{
    char term[32] = "";
    if (previous) {
        g_strlcpy(term, previous, sizeof term);
        g_strlcat(term, "_", sizeof term);
    }
    size_t length = g_strlcat(term, word, sizeof term);
    if (length >= sizeof term)
        return NULL;
    const RaNameList *list = ra_name_lookup(term, match);
    size_t stem = length;
    while (stem > 0 && g_ascii_isdigit(term[stem - 1]))
        stem--;
    if (list || stem == length)
        return list;
    g_strlcpy(term + stem, "#", sizeof term - stem);
    return ra_name_lookup(term, match);
}

static const RaNameList *first_in_table(const RaNameList *left, const RaNameList *right)
{
    return !left || (right && right < left) ? right : left;
}

static RaQuantityInfo info_from_key(const char *key)
{
    g_auto(GStrv) words = ra_split_words(key);
    const RaNameList *best = NULL;
    bool mentions_loading = false;
    bool mentions_harm = false;
    for (char **word = words; *word; word++) {
        best = first_in_table(best, find_term(NULL, *word, RA_MATCH_TERM));
        if (!word[1])
            best = first_in_table(best, find_term(NULL, *word, RA_MATCH_LAST_TERM));
        if (word > words)
            best = first_in_table(best, find_term(word[-1], *word, RA_MATCH_TERM));
        mentions_loading |= ra_name_in(*word, RA_NAMES_LOADING);
        mentions_harm |= ra_name_in(*word, RA_NAMES_HARM);
    }
    if (!best)
        return (RaQuantityInfo){0};
    bool is_load_time = best->kind == RA_KIND_LATENCY && mentions_loading;
    return (RaQuantityInfo){.kind = is_load_time ? RA_KIND_LOAD_TIME : best->kind,
                            .better = best->kind == RA_KIND_SCORE && mentions_harm ? RA_BETTER_LOWER
                                                                                   : best->better};
}

RaKind ra_infer_kind(const char *key)
{
    return info_from_key(key).kind;
}

RaQuantityInfo ra_infer_info(const char *const *path, RaQuantityInfo stated)
{
    guint depth = g_strv_length((char **)path);
    RaQuantityInfo guessed = {.kind = stated.kind};
    for (guint up = 0; up < MIN(depth, 3) && !guessed.kind; up++)
        guessed = info_from_key(path[depth - 1 - up]);

    const RaKindTraits *traits = ra_kind_traits(guessed.kind);
    RaQuantityInfo info = stated;
    info.kind = guessed.kind;
    if (!info.expected)
        info.expected = traits->expected;
    if (info.better == RA_BETTER_UNKNOWN)
        info.better = guessed.better != RA_BETTER_UNKNOWN ? guessed.better : traits->better;
    if (info.kind && !info.kind_source)
        info.kind_source = stated.kind ? RA_FROM_FORMAT : RA_FROM_NAME;
    if (info.better && !info.better_source)
        info.better_source = stated.better ? RA_FROM_FORMAT : info.kind_source;
    return info;
}

static bool is_percentile(const char *word)
{
    return word[0] == 'p' && word[1] && word[1 + strspn(word + 1, "0123456789")] == '\0';
}

/* A word such as bf16 or int8, which starts with a letter and ends with a digit, probably names an
 * arm, unless it is a percentile or a known term. */
static bool looks_like_arm(const char *word)
{
    return g_ascii_isalpha(*word) && g_ascii_isdigit(word[strlen(word) - 1]) &&
           !is_percentile(word) && !find_term(NULL, word, RA_MATCH_TERM);
}

static void append_without_arm(GString *family, const char *key, GHashTable *arm_words)
{
    g_auto(GStrv) words = ra_split_words(key);
    bool in_arm = false;
    for (char **word = words; *word; word++) {
        /* An arm's name continues through short words, as in iq3_k_xl, but stops at a unit. */
        bool continues = in_arm && strlen(*word) <= 2 && !find_term(NULL, *word, RA_MATCH_TERM);
        in_arm = g_hash_table_contains(arm_words, *word) || continues ||
                 ((word > words || family->len > 0) && looks_like_arm(*word));
        if (!in_arm)
            g_string_append_printf(family, family->len > 0 ? "_%s" : "%s", *word);
    }
}

char *ra_infer_family(const char *const *path, GHashTable *arm_words)
{
    guint depth = g_strv_length((char **)path);
    const char *key = path[depth - 1];
    GString *family = g_string_new(NULL);
    bool needs_parent = ra_name_in(key, RA_NAMES_STATISTIC) || is_percentile(key) ||
                        g_hash_table_contains(arm_words, key) || g_ascii_isdigit(*key) ||
                        (looks_like_arm(key) && !strchr(key, '_'));
    if (needs_parent && depth > 1)
        append_without_arm(family, path[depth - 2], arm_words);
    append_without_arm(family, key, arm_words);
    if (family->len == 0)
        g_string_append(family, key);
    return g_string_free(family, FALSE);
}
