#include "report/markup.h"

#include "base/text.h"

#include <string.h>

enum {
    WIDEST_PADDING = 64, /* one long name should not widen every row */
    MOST_EXCERPT = 1000,
};

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c);
}

/* Whether the character at `at` would start a list, heading or rule at the start of a line. */
static bool starts_block(const char *text, const char *at)
{
    if (at == text)
        return strchr("-+=", *at) && !g_ascii_isdigit(at[1]);
    return (at[1] == ' ' || at[1] == '\0') && strchr(".)", *at) &&
           at == text + strspn(text, "0123456789");
}

static bool needs_backslash(const char *text, const char *at)
{
    char before = *(at > text ? at - 1 : " ");
    switch (*at) {
    case '_':
        return !is_word_character(before) || !is_word_character(at[1]);
    case '[': /* brackets make no link by themselves, only with what follows them */
        return before == ' ' || at[1] == '^';
    case '(':
        return before == ']';
    case ':':
        return before == ']' || (at[1] == '/' && at[2] == '/');
    case '.':
        return at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*<>|&~$#", *at) != NULL;
    }
}

/* GitHub finds mentions and mail addresses after it has undone escapes. pass@1 is neither. */
static bool would_link(const char *text, const char *at)
{
    size_t word =
        strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    bool has_domain = at[1 + word] == '.' && is_word_character(at[2 + word]);
    return at[1] != '@' && (has_domain || at == text || !is_word_character(at[-1]));
}

static bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

void ra_markup_text(GString *out, const char *text)
{
    g_autofree char *visible = is_printable_ascii(text) ? NULL : ra_text_visible(text);
    const char *start = visible ? visible : text;
    while (*start == ' ') /* an indent would make a code block */
        start++;
    const char *copied = start;
    const char *at = start;
    for (; *at; at++) {
        if (!g_ascii_ispunct(*at))
            continue;
        bool is_link = *at == '@' && would_link(start, at);
        if (!is_link && !needs_backslash(start, at) && !starts_block(start, at))
            continue;
        g_string_append(g_string_append_len(out, copied, at - copied), is_link ? "`@`" : "\\");
        copied = at + is_link;
    }
    g_string_append_len(out, copied, at - copied);
}

void ra_markup_excerpt(GString *out, const char *text)
{
    g_autofree char *shortened =
        strlen(text) > MOST_EXCERPT ? ra_text_shorten(text, MOST_EXCERPT) : NULL;
    ra_markup_text(out, shortened ? shortened : text);
}

void ra_markup_paragraph(GString *out, const char *text)
{
    g_string_append_c(out, '\n');
    ra_markup_text(out, text);
    g_string_append_c(out, '\n');
}

void ra_markup_heading(GString *out, const char *title)
{
    g_string_append_printf(out, "\n## %s\n", title);
}

typedef struct {
    RaAlignment alignment;
    glong width;
} Column;

struct RaGrid {
    GArray *columns;
    GString *cells; /* each escaped and ended by NUL, the titles first */
    GArray *widths; /* of the cells, as guint16 */
};

RaGrid *ra_grid_new(void)
{
    RaGrid *table = g_new(RaGrid, 1);
    *table = (RaGrid){g_array_new(FALSE, FALSE, sizeof(Column)), g_string_new(NULL),
                      g_array_new(FALSE, FALSE, sizeof(guint16))};
    return table;
}

RaGrid *ra_grid_with(const char *const *titles)
{
    RaGrid *table = ra_grid_new();
    for (; *titles; titles++)
        ra_grid_column(table, *titles + (**titles == '>'), **titles == '>' ? RA_RIGHT : RA_LEFT);
    return table;
}

void ra_grid_free(RaGrid *table)
{
    g_array_unref(table->columns);
    g_array_unref(table->widths);
    g_string_free(table->cells, TRUE);
    g_free(table);
}

void ra_grid_column(RaGrid *table, const char *title, RaAlignment alignment)
{
    g_assert(table->widths->len == table->columns->len);
    Column column = {alignment, 3};
    g_array_append_val(table->columns, column);
    ra_grid_cell(table, title);
}

void ra_grid_cell(RaGrid *table, const char *text)
{
    size_t start = table->cells->len;
    ra_markup_excerpt(table->cells, text);
    Column *column =
        &g_array_index(table->columns, Column, table->widths->len % table->columns->len);
    guint16 width = (guint16)g_utf8_strlen(table->cells->str + start, -1);
    g_array_append_val(table->widths, width);
    if (width <= WIDEST_PADDING)
        column->width = MAX(column->width, width);
    g_string_append_c(table->cells, '\0');
}

void ra_grid_printf(RaGrid *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char text[4 * MOST_EXCERPT + 8]; /* a longer cell would be cut anyway */
    (void)g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ra_grid_cell(table, text);
}

static void repeat(GString *out, char c, glong count)
{
    size_t start = out->len;
    if (count > 0)
        memset(g_string_set_size(out, start + (size_t)count)->str + start, c, (size_t)count);
}

static void write_rule(const RaGrid *table, GString *out)
{
    for (guint i = 0; i < table->columns->len; i++) {
        Column column = g_array_index(table->columns, Column, i);
        g_string_append_c(out, '|');
        repeat(out, '-', column.width + 1);
        g_string_append_c(out, column.alignment == RA_RIGHT ? ':' : '-');
    }
    g_string_append(out, "|\n");
}

void ra_grid_write(const RaGrid *table, GString *out)
{
    guint count = table->columns->len;
    g_assert(count > 0 && table->widths->len % count == 0);
    g_string_append_c(out, '\n');
    const char *cell = table->cells->str;
    for (guint i = 0; i < table->widths->len; i++) {
        Column column = g_array_index(table->columns, Column, i % count);
        size_t length = strlen(cell);
        glong padding = MAX(column.width - g_array_index(table->widths, guint16, i), 0);
        g_string_append_c(out, '|');
        repeat(out, ' ', 1 + (column.alignment == RA_RIGHT ? padding : 0));
        g_string_append_len(out, cell, (gssize)length);
        repeat(out, ' ', 1 + (column.alignment == RA_LEFT ? padding : 0));
        if ((i + 1) % count == 0)
            g_string_append(out, "|\n");
        if (i + 1 == count)
            write_rule(table, out);
        cell += length + 1;
    }
}
