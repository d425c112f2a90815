#include "formats/syntax/numerals.h"

#include "record/names/vocabulary.h"

#include <string.h>

#define MINUS_SIGN "\u2212"

/* A set of decimal marks: those that a cell could have, or those seen in a column. */
typedef enum { POINT = 1, COMMA = 2, EITHER = POINT | COMMA } Marks;

/* The length of the character at `at` if it can only be a thousands separator, or 0. */
static size_t group_separator_length(const char *at)
{
    static const char *const separators[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (*at == *separators[i] && strncmp(at, separators[i], strlen(separators[i])) == 0)
            return strlen(separators[i]);
    return 0;
}

static size_t digits_at(const char *at)
{
    return strspn(at, "0123456789");
}

/* Reads the number at `at` with `mark` as the decimal mark, and appends its normalised form to
 * `out` unless `out` is NULL. Returns the end of the number, or NULL if it is invalid with that
 * mark. */
static const char *scan_number(const char *at, char mark, GString *out)
{
    size_t sign = g_str_has_prefix(at, MINUS_SIGN) ? strlen(MINUS_SIGN) : *at == '-';
    const char *start = at + sign;
    size_t leading_digits = digits_at(start);
    if (leading_digits == 0)
        return NULL;
    at = start + leading_digits;
    while (leading_digits <= 3 && *start != '0') {
        size_t length = *at == (mark == '.' ? ',' : '.') ? 1 : group_separator_length(at);
        if (length == 0 || digits_at(at + length) != 3)
            break;
        at += length + 3;
    }
    if (*at == mark && digits_at(at + 1) > 0)
        at += 1 + digits_at(at + 1);
    if (*at == '.' || *at == ',')
        return NULL;
    if (out && sign)
        g_string_append_c(out, '-');
    for (const char *c = start; out && c < at; c++)
        if (g_ascii_isdigit(*c) || *c == mark)
            g_string_append_c(out, *c == mark ? '.' : *c);
    return at;
}

/* Given the end of the first number in "4604,62 ± 150,30", returns the start of the second, or
 * NULL. */
static const char *after_plus_minus(const char *at)
{
    at += strspn(at, " %");
    size_t length = g_str_has_prefix(at, "±") ? strlen("±") : g_str_has_prefix(at, "+/-") ? 3 : 0;
    return length > 0 ? at + length + strspn(at + length, " ") : NULL;
}

static bool is_valid_with(const char *cell, char mark)
{
    const char *end = scan_number(cell, mark, NULL);
    const char *spread = end ? after_plus_minus(end) : NULL;
    return spread && g_ascii_isdigit(*spread) ? scan_number(spread, mark, NULL) != NULL
                                              : end != NULL;
}

static Marks marks_allowed(const char *cell)
{
    return (is_valid_with(cell, '.') ? POINT : 0) | (is_valid_with(cell, ',') ? COMMA : 0);
}

/* Most cells of a large table are like this, and need none of the work below. */
static bool is_plain_integer(const char *cell)
{
    const char *end = cell;
    while (g_ascii_isdigit(*end))
        end++;
    return end > cell && !*end;
}

static bool may_need_normalising(const char *cell)
{
    return !is_plain_integer(cell) && ra_numeral_is_number(cell);
}

bool ra_numeral_is_number(const char *cell)
{
    if (g_ascii_isalpha(*cell) || is_plain_integer(cell))
        return !g_ascii_isalpha(*cell);
    cell += *cell == '.' || *cell == '+';
    const char *end = scan_number(cell, '.', NULL);
    end = end ? end : scan_number(cell, ',', NULL);
    bool has_exponent = end && g_ascii_tolower(*end) == 'e' && strspn(end + 1, "+-0123456789") > 0;
    return end && (!*end || *end == ' ' || *end == '%' || has_exponent || after_plus_minus(end));
}

static char *normalised(const char *cell, char mark)
{
    GString *out = g_string_new(NULL);
    const char *rest = scan_number(cell, mark, out);
    const char *spread = after_plus_minus(rest);
    if (spread && g_ascii_isdigit(*spread)) {
        g_string_append_len(out, rest, spread - rest);
        rest = scan_number(spread, mark, out);
    }
    return g_string_free(g_string_append(out, rest), FALSE);
}

/* What the unambiguous cells show about the decimal mark. */
typedef struct {
    GHashTable *columns; /* a column name, compared by pointer, to the Marks seen in the column */
    Marks file;          /* seen anywhere in the file */
    char stated;         /* the mark given with --decimal, or NUL */
    bool comma_may_mean_list; /* "0,1" in quotes is a list of two, not a decimal */
} Evidence;

static Marks marks_in_column(const Evidence *evidence, const cJSON *cell)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(evidence->columns, cell->string));
}

static void add_evidence(Evidence *evidence, const cJSON *cell)
{
    Marks marks = may_need_normalising(cell->valuestring) ? marks_allowed(cell->valuestring) : 0;
    /* An address such as 192.168.100.200 is not evidence of a decimal comma. */
    if (marks != POINT && (marks != COMMA || !strchr(cell->valuestring, ',')))
        return;
    evidence->file |= marks;
    g_hash_table_insert(evidence->columns, cell->string,
                        GUINT_TO_POINTER(marks_in_column(evidence, cell) | marks));
}

/* The decimal marks that are possible for a cell, given the evidence. 0 means that the cell is
 * text. */
static Marks possible_marks(const Evidence *evidence, const cJSON *cell)
{
    Marks marks = marks_allowed(cell->valuestring);
    bool has_comma = strchr(cell->valuestring, ',') != NULL;
    if (evidence->stated)
        return marks & (evidence->stated == ',' ? COMMA : POINT);
    if (marks == COMMA)
        return evidence->comma_may_mean_list || !(evidence->file & COMMA) ? 0 : COMMA;
    if (marks != EITHER || !strpbrk(cell->valuestring, ".,"))
        return marks & POINT;
    if (marks_in_column(evidence, cell))
        return marks_in_column(evidence, cell);
    if (has_comma)
        return evidence->file ? evidence->file : EITHER;
    /* In a file with decimal commas, 1.234 may be 1234, or text that a spreadsheet did not convert.
     */
    return evidence->file == COMMA ? EITHER : POINT;
}

static bool normalise_cell(const Evidence *evidence, cJSON *cell, GError **error)
{
    Marks marks = may_need_normalising(cell->valuestring) ? possible_marks(evidence, cell) : 0;
    if (marks == 0)
        return true;
    g_autofree char *plain = normalised(cell->valuestring, marks == COMMA ? ',' : '.');
    if (marks == EITHER) {
        g_autofree char *other = normalised(cell->valuestring, ',');
        if (!g_str_equal(plain, other) && ra_name_in(cell->string, RA_NAMES_PROMPT_COLUMN))
            return true;
        if (!g_str_equal(plain, other))
            return ra_fail(error,
                           "%s: \"%.60s\" could be %.60s or %.60s. Choose with --decimal point "
                           "or --decimal comma",
                           cell->string, cell->valuestring, plain, other);
    }
    /* The normalised form is never longer than the original, so it fits in place. */
    g_strlcpy(cell->valuestring, plain, strlen(cell->valuestring) + 1);
    return true;
}

/* A new set of the names of the columns that hold generated answers, which must stay as they are
 * even if some start with a number. */
static GHashTable *find_answer_columns(const RaContent *content)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < content->values->len; i++) {
        const cJSON *row = g_array_index(content->values, RaLocatedValue, i).value;
        for (const cJSON *cell = row->child; cell; cell = cell->next) {
            if (!g_ascii_isalpha(*cell->valuestring) ||
                g_hash_table_contains(others, cell->string) ||
                ra_name_in(cell->valuestring, RA_NAMES_MISSING_VALUE))
                continue;
            g_hash_table_add(ra_content_names_answers(cell->string) ? names : others, cell->string);
        }
    }
    return names;
}

bool ra_numerals_normalise(RaContent *content, char decimal_mark, char separator, GError **error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
    Evidence evidence = {.columns = columns, .stated = decimal_mark};
    g_autoptr(GHashTable) answers = find_answer_columns(content);
    const RaLocatedValue *rows = (RaLocatedValue *)(void *)content->values->data;
    for (guint i = 0; i < content->values->len; i++)
        for (const cJSON *cell = rows[i].value->child; cell; cell = cell->next)
            if (!g_hash_table_contains(answers, cell->string))
                add_evidence(&evidence, cell);
    evidence.comma_may_mean_list = separator == ',' && (evidence.file & POINT);

    for (guint i = 0; i < content->values->len; i++)
        for (cJSON *cell = rows[i].value->child; cell; cell = cell->next)
            if (!g_hash_table_contains(answers, cell->string) &&
                !normalise_cell(&evidence, cell, error))
                return ra_fail_at(error, "line %u", rows[i].line);
    return true;
}
