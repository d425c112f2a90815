#include "formats/syntax/delimited.h"

#include "formats/syntax/numerals.h"
#include "formats/syntax/table.h"

#include <csv.h>
#include <string.h>

/* How far below a header its first number may be, in lines. */
#define LOOKAHEAD 50

typedef struct {
    GPtrArray *cells;
    guint filled;
    guint numbers;
    bool is_closed; /* no quote is left open */
    RaLine last;    /* a quoted cell may hold line ends */
} Row;

static void clear_row(Row *row)
{
    g_ptr_array_unref(row->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Row, clear_row)

static void on_cell(void *start, size_t length, void *data)
{
    Row *row = data;
    char *cell = ra_table_cell(length > 0 ? start : "", length);
    g_ptr_array_add(row->cells, cell);
    row->filled += *cell != '\0';
    row->numbers += ra_numeral_is_figure(cell);
}

static void on_row_end(G_GNUC_UNUSED int terminator, void *row)
{
    ((Row *)row)->is_closed = true;
}

/* Reads the row that starts at `line`, from at most `most_lines`. */
static Row read_row(RaLine line, char separator, guint most_lines)
{
    Row row = {.cells = g_ptr_array_new_with_free_func(g_free)};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    for (guint i = 0; line.start && !row.is_closed && i < most_lines; i++) {
        /* libcsv grows its buffer by a fixed step, which takes quadratic time on a long cell. */
        csv_set_blk_size(&parser, csv_get_buffer_size(&parser) + line.length + 2);
        csv_parse(&parser, line.start, line.length, on_cell, on_row_end, &row);
        csv_parse(&parser, "\n", 1, on_cell, on_row_end, &row);
        row.last = line;
        if (!row.is_closed)
            line = ra_line_next(line);
    }
    csv_free(&parser);
    return row;
}

static bool is_remark(RaLine line)
{
    return (ra_line_starts(line, "#") && !ra_line_starts(line, "#,") &&
            !ra_line_starts(line, "#;") && !ra_line_starts(line, "#\t")) ||
           ra_line_starts(line, "```") || ra_line_starts(line, "sep=");
}

/* "ggml_cuda_init: found 1 device", "[INFO] done, 3 left", or any sentence. */
static bool looks_like_log(const Row *row)
{
    const char *first = row->cells->len > 0 ? row->cells->pdata[0] : "";
    return row->cells->len <= 1 || strstr(first, ": ") || (*first == '[' && strstr(first, "] "));
}

static bool may_be_header(const Row *row)
{
    return row->is_closed && row->numbers == 0 && row->filled >= 2 && !looks_like_log(row);
}

/* Names with rows of their width below, of which one holds a number. */
static bool starts_table(const Row *header, char separator)
{
    if (!may_be_header(header))
        return false;
    bool is_next = true;
    RaLine line = ra_line_next(header->last);
    for (int i = 0; line.start && i < LOOKAHEAD; i++) {
        g_auto(Row) row = read_row(line, separator, LOOKAHEAD);
        bool is_aside = row.filled == 0 || is_remark(line) ||
                        (looks_like_log(&row) && row.cells->len != header->cells->len);
        line = ra_line_next(row.last);
        if (is_aside)
            continue;
        /* A title or a row of group names gives way to the fuller header under it. */
        if (is_next && may_be_header(&row) && row.filled > header->filled)
            return false;
        if (row.numbers > 0 || row.cells->len < header->filled)
            return row.numbers > 0 && row.cells->len >= header->filled;
        is_next = false;
    }
    return false;
}

/* A file's first line is taken at its word if it is nothing but names, so that a table with no
 * rows, or a broken first row, is refused for that. One name needs a number under it. */
static bool is_plain_header(const Row *row, char separator)
{
    for (guint i = 0; i < row->cells->len; i++)
        if (strpbrk(row->cells->pdata[i], " ,;\t{["))
            return false;
    if (row->last.number > 1 || row->cells->len != row->filled || row->numbers > 0)
        return false;
    RaLine next = ra_line_next(row->last);
    if (row->filled != 1 || !next.start)
        return may_be_header(row);
    g_auto(Row) below = read_row(next, separator, 1);
    return separator == ';' && below.cells->len == 1 && below.numbers == 1;
}

static bool is_first_header(RaLine line, char separator)
{
    /* Further down, an indented line is more likely to be prose than a header. */
    if (is_remark(line) ||
        (line.number > 1 && (*line.start == ' ' || !memchr(line.start, separator, line.length))))
        return false;
    g_auto(Row) row = read_row(line, separator, 1);
    return is_plain_header(&row, separator) || starts_table(&row, separator);
}

char ra_delimited_detect(const char *text)
{
    const guint most_lines_above = 10000;
    for (RaLine line = ra_line_first(text); line.start && line.number <= most_lines_above;
         line = ra_line_next(line))
        for (const char *separator = "\t;,"; *separator; separator++)
            if (is_first_header(line, *separator))
                return *separator;
    return '\0';
}

/* A row of words may also be a measurement that failed, so a header must prove itself. */
static bool is_later_header(const RaTable *table, const Row *row, char separator)
{
    if (!may_be_header(row))
        return false;
    guint known = 0;
    for (guint i = 0; i < row->cells->len; i++) {
        g_autofree char *key = ra_table_key(row->cells->pdata[i]);
        known += g_hash_table_contains(table->key_set, key);
    }
    return 2 * known >= row->filled ||
           (row->filled != table->keys->len && row->filled == row->cells->len &&
            starts_table(row, separator));
}

/* One word above a row of figures is a row that lost its own. */
static bool is_bare_label(const Row *row, RaLine line, char separator)
{
    RaLine next = ra_line_next(line);
    if (row->cells->len != 1 || !next.start || strpbrk(row->cells->pdata[0], " :.") ||
        ra_line_tells_of_crash(line))
        return false;
    g_auto(Row) below = read_row(next, separator, 1);
    return below.numbers > 0;
}

static bool is_log_line(const RaTable *table, const Row *row, RaLine line, char separator)
{
    if (row->cells->len == table->keys->len || !looks_like_log(row))
        return false;
    bool may_be_cut_row = ra_line_is_unended(line) && !ra_line_holds(line, ": ");
    bool is_bare_figure = row->cells->len == 1 && row->numbers == 1;
    return row->filled == 0 ||
           !(may_be_cut_row || is_bare_figure || is_bare_label(row, line, separator));
}

static bool take_row(RaTable *table, const Row *row, RaLine line, char separator, GError **error)
{
    /* #3 and #DIV/0! can start a row. */
    if (is_remark(line) && (row->cells->len != table->keys->len || row->numbers == 0) &&
        !ra_line_ends(line, '!'))
        return true;
    if (!row->is_closed)
        return ra_fail(error, "line %u: a quote is never closed. Was the file cut short?",
                       line.number);
    if (is_later_header(table, row, separator))
        return ra_table_set_header(table, row->cells, line.number, error);
    if (!is_log_line(table, row, line, separator))
        return ra_table_add_row(table, row->cells, line.number, error);
    ra_content_pass_over(table->content, line);
    return true;
}

bool ra_delimited_parse(const char *text, char separator, RaContent *content, GError **error)
{
    g_auto(RaTable) table = {.content = content};
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        if (!table.keys && !is_first_header(line, separator)) {
            ra_content_pass_over(content, line);
            continue;
        }
        g_auto(Row) row = read_row(line, separator, is_remark(line) ? 1 : G_MAXUINT);
        if (!(table.keys ? take_row(&table, &row, line, separator, error)
                         : ra_table_set_header(&table, row.cells, line.number, error)))
            return false;
        line = row.last;
    }
    return ra_table_finish(&table, error);
}
