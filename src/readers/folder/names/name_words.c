#include "readers/folder/names/name_words.h"

#include "readers/folder/names/file_name.h"
#include "record/names/infer_kind.h"

#include <string.h>

#define DIGITS "0123456789"
#define DATE "(?:19|20)\\d\\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:[0-2]\\d|3[01])"
/* Four bare digits after a date are not taken for a time, since they may be 1024 or 2048. */
#define TIME                                                                                       \
    "(?:T[0-2]\\d[0-5]\\d|[-_T ./]*[0-2]\\d(?:[-_:.]?[0-5]\\d[-_:.]?[0-5]\\d|[-_:.][0-5]\\d))"     \
    "(?:[.,]\\d+|[-_]?\\d{6})?(?:Z|\\+\\d\\d[-:]?\\d\\d)?"
#define UNIX_TIME "1[4-9]\\d{8}(?:\\d{3}|\\.\\d+)?"
#define UUID "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"

typedef struct {
    GRegex *timestamp;
    GRegex *word; /* group 1 is set for a date */
} Patterns;

static const Patterns *get_patterns(void)
{
    static Patterns patterns;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        patterns.timestamp = g_regex_new(
            "(?<![[:alnum:]])" UUID "|(?<!\\d)(?:" DATE TIME "|" UNIX_TIME ")(?!\\d)", 0, 0, NULL);
        patterns.word = g_regex_new("(" DATE "(?![[:alnum:]]))|[^-_./ :()]+", 0, 0, NULL);
        g_once_init_leave(&is_ready, 1);
    }
    return &patterns;
}

bool ra_name_word_is_setting(const char *word)
{
    return ra_name_in(word, RA_NAMES_FILE_SETTING) ||
           (ra_context_is_never_result(word) && ra_context_role(word) != RA_ROLE_INCIDENTAL);
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

/* Whether `word` is a counter with its number, as run2 and seed=7 are. */
static bool is_whole_counter(const char *word)
{
    size_t letters = strcspn(word, DIGITS "=#");
    g_autofree char *prefix = g_strndup(word, letters);
    return ra_name_in(prefix, RA_NAMES_REPEAT_COUNTER) &&
           is_number(word + letters + strspn(word + letters, "=#"));
}

static bool names_a_subject(const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    const RaNameList *field = ra_name_lookup(lower, RA_MATCH_FIELD);
    return (field && field->role != RA_ROLE_INCIDENTAL) ||
           ra_name_in(word, RA_NAMES_FILE_SETTING) || ra_name_in(word, RA_NAMES_LABEL_COLUMN) ||
           ra_name_in(word, RA_NAMES_NUMBERED_SUBJECT);
}

/* What a number suggests after `previous`, which is "" at the start of the path. */
static RaRepeatSign sign_after(const char *previous, bool starts_component)
{
    if (names_a_subject(previous))
        return RA_SIGN_NONE;
    if (!starts_component && ra_name_in(previous, RA_NAMES_JOB_WORD))
        return RA_SIGN_JOB_NUMBER;
    RaKind kind = ra_infer_kind(previous);
    /* A score's name may be that of a task, and pass-1 and pass-2 are two metrics. */
    bool is_plain = starts_component || ra_name_in(previous, RA_NAMES_PLAIN_FILE_WORD) ||
                    kind == RA_KIND_THROUGHPUT || kind == RA_KIND_LATENCY ||
                    kind == RA_KIND_PERPLEXITY;
    return is_plain ? RA_SIGN_NUMBERED : RA_SIGN_NUMBERED_NAME;
}

/* Whether the word from `start` to `end` is a part of a number such as 3.1. */
static bool is_in_decimal(const char *text, int start, int end)
{
    return (start > 1 && text[start - 1] == '.' && g_ascii_isdigit(text[start - 2])) ||
           (text[end] == '.' && g_ascii_isdigit(text[end + 1]));
}

static void clear_word(void *word)
{
    g_free(((RaNameWord *)word)->text);
}

/* Adds the word that `match` found in `text`. `previous` is the word before it. */
static void add_word(GArray *words, const char *text, const GMatchInfo *match, const char *previous)
{
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *word = g_match_info_fetch(match, 0);
    bool is_date = g_match_info_get_match_count(match) > 1;
    bool starts_component = !*previous || text[start - 1] == '/';
    bool is_whole = !is_in_decimal(text, start, end);
    bool is_count =
        is_date || (is_whole && is_number(word)) || (!word[1] && strchr("abcdeABCDE", *word));
    if (is_count && !starts_component && ra_name_in(previous, RA_NAMES_REPEAT_COUNTER)) {
        if (!ra_name_in(previous, RA_NAMES_REPEAT_MARK))
            g_array_set_size(words, words->len - 1);
        return;
    }
    if (is_whole_counter(word) || ra_name_in(word, RA_NAMES_REPEAT_MARK) ||
        ra_name_in(word, RA_NAMES_OUTPUT_STREAM))
        return;
    /* r1 is a weak counter: r8 may be a rank, and anli_r2 is a task. */
    const char *digits = word + (g_ascii_tolower(*word) == 'r');
    RaNameWord added = {0};
    if (is_date || (is_whole && is_number(digits))) {
        added.sign = sign_after(previous, starts_component);
        added.is_serial = is_date || ra_name_in(previous, RA_NAMES_JOB_WORD);
        added.number = g_ascii_strtoull(digits, NULL, 10);
    }
    added.text = g_steal_pointer(&word);
    g_array_append_val(words, added);
}

char *ra_name_without_times(const char *name, gssize length)
{
    return g_regex_replace_literal(get_patterns()->timestamp, name, length, 0, "-", 0, NULL);
}

GArray *ra_name_words(const char *name, bool keeps_extension)
{
    /* Any other extension may be what tells two files apart, as in bench.8 or out.cuda. */
    bool drops_extension =
        !keeps_extension && (ra_file_has_extension(name, RA_NAMES_DATA_EXTENSION) ||
                             ra_file_has_extension(name, RA_NAMES_TEXT_EXTENSION));
    gssize length = drops_extension ? ra_file_extension(name) - name : -1;
    g_autofree char *text = ra_name_without_times(name, length);
    GArray *words = g_array_new(FALSE, FALSE, sizeof(RaNameWord));
    g_array_set_clear_func(words, clear_word);
    g_autofree char *previous = g_strdup("");
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(get_patterns()->word, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        add_word(words, text, match, previous);
        g_free(previous);
        previous = g_match_info_fetch(match, 0);
    }
    return words;
}
