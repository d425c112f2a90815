#include "formats/syntax/numerals.h"

#include <string.h>

#define MINUS_SIGN "\u2212"

/* Which decimal marks a spelling allows, or a column has shown. */
typedef enum { POINT = 1, COMMA = 2, EITHER = POINT | COMMA } Marks;

/* The length of the mark at `at` if it only ever groups thousands, or 0. */
static size_t spacer_length(const char *at)
{
    static const char *const spacers[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(spacers); i++)
        if (*at == *spacers[i] && strncmp(at, spacers[i], strlen(spacers[i])) == 0)
            return strlen(spacers[i]);
    return 0;
}

static size_t digits_at(const char *at)
{
    return strspn(at, "0123456789");
}

/* Reads the number at `at` as if `mark` were the decimal mark, and appends its plain spelling to
 * `out` unless that is NULL. Returns its end, or NULL if it cannot be read so. */
static const char *scan(const char *at, char mark, GString *out)
{
    size_t sign = g_str_has_prefix(at, MINUS_SIGN) ? strlen(MINUS_SIGN) : *at == '-';
    const char *start = at + sign;
    size_t lead = digits_at(start);
    if (lead == 0)
        return NULL;
    at = start + lead;
    while (lead <= 3 && *start != '0') {
        size_t length = *at == (mark == '.' ? ',' : '.') ? 1 : spacer_length(at);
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

/* The next number of "4604,62 ± 150,30", or NULL. */
static const char *after_plus_minus(const char *at)
{
    at += strspn(at, " %");
    size_t length = g_str_has_prefix(at, "±") ? strlen("±") : g_str_has_prefix(at, "+/-") ? 3 : 0;
    return length > 0 ? at + length + strspn(at + length, " ") : NULL;
}

static bool reads_with(const char *cell, char mark)
{
    const char *end = scan(cell, mark, NULL);
    const char *spread = end ? after_plus_minus(end) : NULL;
    return spread && g_ascii_isdigit(*spread) ? scan(spread, mark, NULL) != NULL : end != NULL;
}

static Marks marks_allowed(const char *cell)
{
    return (reads_with(cell, '.') ? POINT : 0) | (reads_with(cell, ',') ? COMMA : 0);
}

bool ra_numeral_is_figure(const char *cell)
{
    cell += *cell == '.' || *cell == '+';
    const char *end = scan(cell, '.', NULL);
    end = end ? end : scan(cell, ',', NULL);
    bool has_exponent = end && g_ascii_tolower(*end) == 'e' && strspn(end + 1, "+-0123456789") > 0;
    return end && (!*end || *end == ' ' || *end == '%' || has_exponent || after_plus_minus(end));
}

static char *spell(const char *cell, char mark)
{
    GString *out = g_string_new(NULL);
    const char *rest = scan(cell, mark, out);
    const char *spread = after_plus_minus(rest);
    if (spread && g_ascii_isdigit(*spread)) {
        g_string_append_len(out, rest, spread - rest);
        rest = scan(spread, mark, out);
    }
    return g_string_free(g_string_append(out, rest), FALSE);
}

typedef struct {
    GHashTable *columns; /* a key, which rows share, to the Marks that its cells have shown */
    Marks file;
    char stated;
    bool commas_may_list; /* "0,1" in quotes is then a list of two */
} Evidence;

static Marks shown_in(const Evidence *evidence, const cJSON *cell)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(evidence->columns, cell->string));
}

static void gather(Evidence *evidence, const cJSON *cell)
{
    Marks marks = ra_numeral_is_figure(cell->valuestring) ? marks_allowed(cell->valuestring) : 0;
    /* 192.168.100.200 is no sign of a decimal comma. */
    if (marks != POINT && (marks != COMMA || !strchr(cell->valuestring, ',')))
        return;
    evidence->file |= marks;
    g_hash_table_insert(evidence->columns, cell->string,
                        GUINT_TO_POINTER(shown_in(evidence, cell) | marks));
}

/* The marks that remain possible for a cell. None means that it is text. */
static Marks choose(const Evidence *evidence, const cJSON *cell)
{
    Marks marks = marks_allowed(cell->valuestring);
    bool has_comma = strchr(cell->valuestring, ',') != NULL;
    if (evidence->stated)
        return marks & (evidence->stated == ',' ? COMMA : POINT);
    if (marks == COMMA)
        return evidence->commas_may_list || !(evidence->file & COMMA) ? 0 : COMMA;
    if (marks != EITHER || !strpbrk(cell->valuestring, ".,"))
        return marks & POINT;
    if (shown_in(evidence, cell))
        return shown_in(evidence, cell);
    if (has_comma)
        return evidence->file ? evidence->file : EITHER;
    /* Among decimal commas, 1.234 may be grouped, or be text that a spreadsheet left alone. */
    return evidence->file == COMMA ? EITHER : POINT;
}

static bool respell(const Evidence *evidence, cJSON *cell, GError **error)
{
    Marks marks = ra_numeral_is_figure(cell->valuestring) ? choose(evidence, cell) : 0;
    if (marks == 0)
        return true;
    g_autofree char *plain = spell(cell->valuestring, marks == COMMA ? ',' : '.');
    if (marks == EITHER) {
        g_autofree char *other = spell(cell->valuestring, ',');
        if (!g_str_equal(plain, other))
            return ra_fail(error,
                           "%s: \"%.60s\" could be %.60s or %.60s. Say which with --decimal point "
                           "or --decimal comma",
                           cell->string, cell->valuestring, plain, other);
    }
    /* The plain spelling is never the longer one. */
    g_strlcpy(cell->valuestring, plain, strlen(cell->valuestring) + 1);
    return true;
}

bool ra_numerals_respell(RaContent *content, char decimal_mark, char separator, GError **error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
    Evidence evidence = {.columns = columns, .stated = decimal_mark};
    const RaPlaced *rows = (RaPlaced *)(void *)content->values->data;
    for (guint i = 0; i < content->values->len; i++)
        for (const cJSON *cell = rows[i].value->child; cell; cell = cell->next)
            gather(&evidence, cell);
    evidence.commas_may_list = separator == ',' && (evidence.file & POINT);

    for (guint i = 0; i < content->values->len; i++)
        for (cJSON *cell = rows[i].value->child; cell; cell = cell->next)
            if (!respell(&evidence, cell, error))
                return ra_fail_at(error, "line %u", rows[i].line);
    return true;
}
