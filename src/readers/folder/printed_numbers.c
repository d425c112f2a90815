#include "readers/folder/printed_numbers.h"

#include "base/number.h"
#include "formats/syntax/lines.h"
#include "readers/folder/names/name_words.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

#define FINAL_LINES 4
#define MAX_SEARCHES 64 /* each one reads the whole log */
#define MAX_SETTING_DIGITS 2

/* A number that is not part of a word, a version or a time, with the name before it if any. */
#define NAME "[A-Za-z][\\w@/ ,-]{0,60}?(?: \\([\\w/%]{1,12}\\))?"
#define NUMBER                                                                                     \
    "(?:(" NAME ")[\"']? *[:=>|\\t][ \\t\"']*|(?<![\\w.:=/-]))"                                    \
    "(-?\\d+(?:\\.\\d+)?(?:e[-+]?\\d+)?)(?![\\d:-]|\\.\\d|px|r?em\\b)"

typedef struct {
    char *name; /* "" if it has none */
    double value;
    bool starts_line; /* with its name */
    bool ends_line;
} Printed;

static void clear_printed(void *printed)
{
    g_free(((Printed *)printed)->name);
}

static const GRegex *get_regex(void)
{
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(NUMBER, G_REGEX_RAW, 0, NULL));
    return regex;
}

static bool names_a_setting(const char *name)
{
    bool is_flag = strstr(name, " -") != NULL;
    return is_flag || ra_context_is_never_result(name) || ra_name_word_is_setting(name) ||
           ra_name_in(name, RA_NAMES_LABEL_COLUMN);
}

/* A new array of Printed, without the settings. */
static GArray *find_numbers(const char *text)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Printed));
    g_array_set_clear_func(found, clear_printed);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(get_regex(), text, (gssize)strnlen(text, RA_PRINTED_BYTES), 0, 0, &match,
                       NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (*name && names_a_setting(name))
            continue;
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        bool starts_line = start == 0 || text[start - 1] == '\n';
        g_match_info_fetch_pos(match, 2, &start, &end);
        const char *rest = text + end + strspn(text + end, "% \t");
        Printed printed = {g_steal_pointer(&name), g_ascii_strtod(text + start, NULL), starts_line,
                           !*rest || *rest == '\n'};
        g_array_append_val(found, printed);
    }
    return found;
}

bool ra_kind_is_measured(RaKind kind)
{
    return kind != RA_KIND_UNKNOWN && kind != RA_KIND_SIZE && kind != RA_KIND_COUNT &&
           kind != RA_KIND_SENSOR;
}

static RaKind kind_of(const Printed *printed)
{
    return *printed->name ? ra_infer_kind(printed->name) : RA_KIND_UNKNOWN;
}

static bool is_metric(const Printed *printed)
{
    return ra_kind_is_measured(kind_of(printed));
}

static bool is_fraction(const Printed *printed)
{
    return printed->value != floor(printed->value);
}

static guint count_lines(const char *text)
{
    guint count = 0;
    for (RaLine line = ra_line_first(text); line.start && line.start - text < RA_PRINTED_BYTES;
         line = ra_line_next(line))
        count += ra_line_trim(line).length > 0;
    return count;
}

RaNumberCounts ra_count_printed_numbers(const char *text)
{
    RaNumberCounts counts = {.lines = count_lines(text)};
    g_autoptr(GArray) found = find_numbers(text);
    for (guint i = 0; i < found->len; i++) {
        const Printed *printed = &g_array_index(found, Printed, i);
        counts.metrics += is_metric(printed);
        if (!is_fraction(printed))
            continue;
        counts.lines_of_measures += printed->ends_line;
        if (*printed->name) {
            counts.named_fractions++;
            /* A decay of 0.999 is as short as 0.001. */
            counts.long_fractions += ra_number_digits(printed->value) > MAX_SETTING_DIGITS &&
                                     ra_number_digits(ra_number_round(1 - printed->value, 9)) > 1;
        }
    }
    return counts;
}

GArray *ra_printed_results(const char *text)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    if (strnlen(text, RA_PRINTED_BYTES) == RA_PRINTED_BYTES)
        return values;
    g_autoptr(GArray) found = find_numbers(text);
    for (guint i = 0; i < found->len; i++) {
        const Printed *printed = &g_array_index(found, Printed, i);
        if (is_fraction(printed) || is_metric(printed))
            g_array_append_val(values, printed->value);
    }
    return values;
}

static const char *final_lines(const char *text)
{
    const char *start = text + strlen(text);
    for (int lines = 0; start > text; start--)
        if (start[-1] == '\n' && *start && *start != '\n' && ++lines == FINAL_LINES)
            break;
    return start;
}

static bool is_score(RaKind kind)
{
    return kind == RA_KIND_SCORE || kind == RA_KIND_PERPLEXITY;
}

/* A name that occurs more than once reports progress. It may start with a step's number, as in
 * "step 7 accuracy". */
static bool is_printed_once(const char *text, const Printed *printed)
{
    const char *label = printed->name;
    for (const char *at = label; *at; at++)
        if (g_ascii_isdigit(at[0]) && (at[1] == ' ' || at[1] == ','))
            label = at + 1;
    return *label && !strstr(strstr(text, label) + 1, label);
}

static void add_final_scores(GArray *values, const char *text)
{
    g_autoptr(GArray) found = find_numbers(final_lines(text));
    bool follows_throughput = false; /* as a cache's hit rate does in a server's status line */
    for (guint i = 0; i < MIN(found->len, MAX_SEARCHES); i++) {
        const Printed *printed = &g_array_index(found, Printed, i);
        RaKind kind = kind_of(printed);
        follows_throughput =
            kind == RA_KIND_THROUGHPUT || (follows_throughput && !printed->starts_line);
        if (is_score(kind) && is_fraction(printed) && !follows_throughput &&
            is_printed_once(text, printed))
            g_array_append_val(values, printed->value);
    }
}

/* The output of a benchmark is short, has a throughput, and a result in every third line. */
static void add_benchmark_output(GArray *values, const char *text)
{
    if (strnlen(text, RA_PRINTED_BYTES) == RA_PRINTED_BYTES)
        return;
    g_autoptr(GArray) found = find_numbers(text);
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(double));
    bool has_throughput = false;
    for (guint i = 0; i < MIN(found->len, MAX_SEARCHES); i++) {
        const Printed *printed = &g_array_index(found, Printed, i);
        if (!printed->starts_line || !is_fraction(printed) || !is_printed_once(text, printed))
            continue;
        has_throughput |= kind_of(printed) == RA_KIND_THROUGHPUT;
        g_array_append_val(results, printed->value);
    }
    if (has_throughput && 3 * results->len >= count_lines(text))
        g_array_append_vals(values, results->data, results->len);
}

/* Rows such as lm-eval prints: |arc_easy|acc|0.75| */
static void add_scores_in_rows(GArray *values, const char *text)
{
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        if (!ra_line_starts(line, "|"))
            continue;
        g_autofree char *row = g_strndup(line.start, line.length);
        g_auto(GStrv) cells = g_strsplit(row, "|", -1);
        bool follows_score = false;
        for (char **cell = cells; *cell; cell++) {
            double value = NAN;
            if (!ra_number_parse(*cell, &value))
                follows_score |= is_score(ra_infer_kind(g_strstrip(*cell)));
            else if (follows_score && isfinite(value) && value != floor(value))
                g_array_append_val(values, value);
        }
    }
}

GArray *ra_printed_log_results(const char *text)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    add_final_scores(values, text);
    add_benchmark_output(values, text);
    add_scores_in_rows(values, text);
    return values;
}
