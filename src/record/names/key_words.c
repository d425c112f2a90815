#include "record/names/key_words.h"

#include "base/words.h"

#include <glib.h>
#include <string.h>

enum { MAX_TERM_BYTES = 32, CACHED_KEYS = 128, MAX_CACHED_KEY_BYTES = 64 };

/* Shorter terms, such as "ms" and "in", start and end too many other words. */
enum { MIN_COMPOUND_PART_BYTES = 3 };

/* One word in lower case. A longer word is cut, and then matches no term. */
typedef struct {
    char text[MAX_TERM_BYTES + 1];
    const RaNameList *list; /* NULL if it is in no list */
} Text;

/* If the term is in no list, tries again with # in place of a trailing number, so that pp512
 * matches pp#. */
static const RaNameList *find_term(const char *word, const char *next)
{
    char term[2 * sizeof(Text)];
    char *end = g_stpcpy(term, word);
    if (next)
        end = g_stpcpy(g_stpcpy(end, "_"), next);
    const RaNameList *list = ra_name_lookup_word(term, RA_MATCH_TERM);
    if (list || end == term || !g_ascii_isdigit(end[-1]))
        return list || next ? list : ra_name_lookup(term, RA_MATCH_TERM);
    while (end > term && g_ascii_isdigit(end[-1]))
        end--;
    g_stpcpy(end, "#");
    return ra_name_lookup_word(term, RA_MATCH_TERM);
}

/* A word such as inconsistency or unfaithfulness is bad, because the rest of it is good. */
static bool negates_good_word(const char *word)
{
    for (const char *const *prefix = ra_name_list_words(RA_NAMES_NEGATIVE_PREFIX); *prefix;
         prefix++) {
        if (**prefix != *word || !g_str_has_prefix(word, *prefix))
            continue;
        const RaNameList *rest = ra_name_lookup_word(word + strlen(*prefix), RA_MATCH_TERM);
        if (rest && rest->word == RA_WORD_QUALITY && rest->better == RA_BETTER_HIGHER)
            return true;
    }
    return false;
}

static const RaNameList *find_word(const char *word)
{
    const RaNameList *list = find_term(word, NULL);
    return !list && negates_good_word(word) ? ra_name_list(RA_NAMES_TERM_BAD_OUTCOME) : list;
}

static RaWord describe(const char *word, const RaNameList *list)
{
    size_t length = strlen(word);
    bool is_plural = length > 2 && word[length - 1] == 's' && word[length - 2] != 's';
    if (!list) {
        /* Percentiles, numbers and arms such as int8. */
        bool is_filler = length == 1 || strpbrk(word, G_CSET_DIGITS);
        return (RaWord){.class = is_filler ? RA_WORD_FILLER : RA_WORD_UNKNOWN,
                        .list = RA_NAME_LIST_COUNT,
                        .is_plural = is_plural};
    }
    const RaKindTraits *traits = ra_kind_traits(list->kind);
    return (RaWord){.class = list->word,
                    .list = ra_name_list_id(list),
                    .kind = list->kind,
                    .better = list->better != RA_BETTER_UNKNOWN ? list->better : traits->better,
                    .range = list->range != RA_RANGE_UNKNOWN ? list->range : traits->range,
                    .is_second = g_str_equal(word, "s") || g_str_equal(word, "sec"),
                    .is_plural = is_plural};
}

RaWord ra_word_lookup(const char *word)
{
    return describe(word, strlen(word) > MAX_TERM_BYTES ? NULL : find_word(word));
}

/* Writes as words the punctuation that starts a condition, as in pass@1, exact_match,strict-match
 * and bias:mode=race. Leaves out settings in brackets, as in tps[mode=latency]. */
static char *spell_punctuation(const char *key)
{
    GString *text = g_string_new(NULL);
    const char *last_equals = strrchr(key, '=');
    for (const char *at = key; *at; at++) {
        size_t inside = *at == '[' || *at == '(' ? strcspn(at + 1, "[]()") : 0;
        if (inside > 0 && memchr(at + 1, '=', inside))
            at += inside;
        else if (*at == '@') /* the n of maj@n is not a count */
            g_string_append(text, at[1] == 'n' ? " at 0" : " at ");
        else if (*at == ',' || (*at == ':' && last_equals && at < last_equals))
            g_string_append(text, " given ");
        else if (*at == '%')
            g_string_append(text, " pct ");
        else
            g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

/* The s of a quantisation type such as iq3_s is not seconds. */
static bool ends_quantisation_type(const char *previous, const char *word)
{
    const char *type = previous + (*previous == 'i');
    return g_str_equal(word, "s") &&
           (g_str_equal(previous, "k") || (type[0] == 'q' && g_ascii_isdigit(type[1])));
}

/* After a known word, two letters are a language or a unit, as in f1_zh_score and pp512_ts. At the
 * end of a key they could also be the metric. */
static bool is_code(const RaKeyWords *before, const char *word, bool is_last)
{
    if (strlen(word) != 2 || before->count == 0)
        return false;
    RaWordClass previous = before->words[before->count - 1].class;
    return is_last ? previous == RA_WORD_HINT : previous != RA_WORD_UNKNOWN;
}

static void append(RaKeyWords *out, RaWord word)
{
    if (out->count == RA_MAX_KEY_WORDS)
        memmove(out->words, out->words + 1, --out->count * sizeof word);
    out->words[out->count++] = word;
}

static Text lower_case(const char *start, size_t length)
{
    Text word = {.text = ""};
    for (size_t i = 0; i < MIN(length, MAX_TERM_BYTES); i++)
        word.text[i] = g_ascii_tolower(start[i]);
    return word;
}

/* Where the second word starts in meanTTFT, latencyS, HTTPErrors or F1Score, or 0. GPUs and RoS are
 * one word each. */
static size_t find_change_of_case(const char *word, size_t length)
{
    for (size_t i = 1; i < MIN(length, MAX_TERM_BYTES); i++) {
        if (!g_ascii_isupper(word[i]))
            continue;
        bool starts_word =
            g_ascii_islower(word[i - 1])
                ? g_ascii_isupper(word[i + 1]) || (i > 1 && g_ascii_islower(word[i - 2]))
                : g_ascii_islower(word[i + 1]) && g_ascii_islower(word[i + 2]);
        if (starts_word)
            return i;
    }
    return 0;
}

/* Where the second term starts in a word that is two terms, such as errorrate, or 0. */
static size_t find_compound(Text word)
{
    size_t length = strlen(word.text);
    if (strpbrk(word.text, G_CSET_DIGITS))
        return 0;
    for (size_t cut = MIN_COMPOUND_PART_BYTES; cut + MIN_COMPOUND_PART_BYTES <= length; cut++)
        if (ra_name_lookup_word(word.text + cut, RA_MATCH_TERM) &&
            ra_name_lookup_word(lower_case(word.text, cut).text, RA_MATCH_TERM))
            return cut;
    return 0;
}

/* Only a word that is in no list is cut, so KiB and rougeL stay whole. The text is empty after the
 * last word. */
static Text next_text(const char **at)
{
    size_t length = 0;
    const char *start = ra_next_word(at, &length);
    if (!start)
        return (Text){.text = ""};
    Text word = lower_case(start, length);
    /* A slash reads as "per" before a unit, and otherwise separates keys, as in eval/reward. */
    word.list = (*at)[-1] == '/' ? ra_name_list(RA_NAMES_TERM_QUALIFIER) : find_word(word.text);
    if (word.list)
        return word;
    size_t cut = find_change_of_case(start, length);
    cut = cut > 0 ? cut : find_compound(word);
    if (cut > 0) {
        *at = start + cut;
        word = lower_case(start, cut);
        word.list = find_word(word.text);
    }
    return word;
}

/* 1-wer and 1/latency, but not 1-shot. */
static bool starts_with_inverse(const char *key)
{
    if (*key != '1')
        return false;
    const char *sign = key + 1 + strspn(key + 1, " ");
    return (*sign == '-' || *sign == '/') && !strstr(sign, "shot");
}

/* Whether a slash separates keys although a unit follows it, as in eval/ms and train/s_per_step.
 * `rest` is the text after the unit. */
static bool is_slash_between_keys(Text before, Text slash, Text unit, const char *rest)
{
    if (slash.list != ra_name_list(RA_NAMES_TERM_QUALIFIER) || !g_str_equal(slash.text, "per"))
        return false;
    bool follows_work = before.list && before.list->word == RA_WORD_WORK;
    return !follows_work && (g_str_equal(unit.text, "ms") || g_str_has_prefix(rest, "_per_"));
}

static void split(const char *key, RaKeyWords *out)
{
    g_autofree char *spelled = strpbrk(key, "@,=%") ? spell_punctuation(key) : NULL;
    const char *at = spelled ? spelled : key;
    out->count = 0;
    if (starts_with_inverse(key))
        append(out, ra_word_lookup("inverse"));
    for (Text previous = {.text = ""}, word = next_text(&at), next; *word.text;
         previous = word, word = next) {
        next = next_text(&at);
        if (ends_quantisation_type(previous.text, word.text))
            continue;
        const RaNameList *pair = *next.text && !is_slash_between_keys(previous, word, next, at)
                                     ? find_term(word.text, next.text)
                                     : NULL;
        if (pair) {
            word = next;
            next = next_text(&at);
        }
        RaWord term = describe(word.text, pair ? pair : word.list);
        /* max_errors is a limit, and counts no failures. */
        if (term.class == RA_WORD_FAILURE && ra_name_in(previous.text, RA_NAMES_TERM_LIMIT))
            term.class = RA_WORD_QUALITY;
        if (term.class != RA_WORD_FILLER &&
            !(term.class == RA_WORD_UNKNOWN && is_code(out, word.text, !*next.text)))
            append(out, term);
    }
    out->words[out->count] = (RaWord){.class = RA_WORD_NONE, .list = RA_NAME_LIST_COUNT};
}

/* Neighbouring quantities share most of their keys, so a small cache saves most of the work. */
const RaKeyWords *ra_key_words(const char *key)
{
    static _Thread_local struct {
        char key[MAX_CACHED_KEY_BYTES];
        RaKeyWords words;
    } cache[CACHED_KEYS];
    static _Thread_local RaKeyWords uncached;
    if (!*key || strlen(key) >= MAX_CACHED_KEY_BYTES) {
        split(key, &uncached);
        return &uncached;
    }
    guint slot = g_str_hash(key) % CACHED_KEYS;
    if (strcmp(cache[slot].key, key) != 0) {
        g_strlcpy(cache[slot].key, key, MAX_CACHED_KEY_BYTES);
        split(key, &cache[slot].words);
    }
    return &cache[slot].words;
}
