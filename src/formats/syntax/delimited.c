#include "formats/syntax/delimited.h"

#include "formats/syntax/numerals.h"
#include "formats/syntax/table.h"
#include "record/names/vocabulary.h"

#include <csv.h>
#include <string.h>

/* The most lines that are searched below a header for the table's first number. */
#define LOOKAHEAD 50

typedef struct {
    GPtrArray *cells;
    guint filled;   /* cells that are not empty */
    guint numbers;  /* cells that are numbers */
    bool is_closed; /* no quote is left open */
    RaLine last;    /* the row's last line; a quoted cell may span lines */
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
    row->numbers += ra_numeral_is_number(cell);
}

static void on_row_end(G_GNUC_UNUSED int terminator, void *row)
{
    ((Row *)row)->is_closed = true;
}

/* Reads the row that starts at `line`, using at most `max_lines` lines. */
static Row read_row(RaLine line, char separator, guint max_lines)
{
    Row row = {.cells = g_ptr_array_new_with_free_func(g_free)};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    for (guint i = 0; line.start && !row.is_closed && i < max_lines; i++) {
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

/* A # comment, a Markdown fence or Excel's "sep=" line. A column named # is not a comment. */
static bool is_comment(RaLine line)
{
    return (ra_line_starts(line, "#") && !ra_line_starts(line, "#,") &&
            !ra_line_starts(line, "#;") && !ra_line_starts(line, "#\t")) ||
           ra_line_starts(line, "```") || ra_line_starts(line, "sep=");
}

/* True for lines such as "ggml_cuda_init: found 1 device" and "[INFO] done, 3 left", and for any
 * line without a separator. */
static bool looks_like_log(const Row *row)
{
    const char *first = row->cells->len > 0 ? row->cells->pdata[0] : "";
    return row->cells->len <= 1 || strstr(first, ": ") || (*first == '[' && strstr(first, "] "));
}

static bool may_be_header(const Row *row)
{
    return row->is_closed && row->numbers == 0 && row->filled >= 2 && !looks_like_log(row);
}

/* Whether `header` is a row of names, followed by rows that are at least as wide and that include a
 * number. */
static bool starts_table(const Row *header, char separator)
{
    if (!may_be_header(header))
        return false;
    bool is_first_row = true;
    RaLine line = ra_line_next(header->last);
    for (int i = 0; line.start && i < LOOKAHEAD; i++) {
        g_auto(Row) row = read_row(line, separator, LOOKAHEAD);
        bool is_skipped = row.filled == 0 || is_comment(line) ||
                          (looks_like_log(&row) && row.cells->len != header->cells->len);
        line = ra_line_next(row.last);
        if (is_skipped)
            continue;
        /* If the next row is a header with more names, `header` is only a title or a row of group
         * names. */
        if (is_first_row && may_be_header(&row) && row.filled > header->filled)
            return false;
        if (row.numbers > 0 || row.cells->len < header->filled)
            return row.numbers > 0 && row.cells->len >= header->filled;
        is_first_row = false;
    }
    return false;
}

/* A first line that contains only names is accepted as a header without checking the rows. A table
 * with no rows or with a damaged first row then gets a precise error. A header with a single name
 * needs a number below it. */
static bool is_plain_header(const Row *row, char separator)
{
    for (guint i = 0; i < row->cells->len; i++)
        if (strpbrk(row->cells->pdata[i], " ,;\t{["))
            return false;
    RaLine next = ra_line_next(row->last);
    /* pandas writes a single column as ",name" above its row labels and values. */
    bool is_series =
        row->cells->len == 2 && row->filled == 1 && !*(char *)row->cells->pdata[0] && next.start;
    if (row->last.number > 1 || (row->cells->len != row->filled && !is_series) || row->numbers > 0)
        return false;
    if (row->filled != 1 || !next.start)
        return may_be_header(row);
    g_auto(Row) below = read_row(next, separator, 1);
    if (is_series)
        return below.cells->len == 2 && below.numbers > 0;
    return separator == ';' && below.cells->len == 1 && below.numbers == 1;
}

static bool is_first_header(RaLine line, char separator)
{
    /* Further down, an indented line is more likely to be prose than a header. */
    if (is_comment(line) ||
        (line.number > 1 && (*line.start == ' ' || !memchr(line.start, separator, line.length))))
        return false;
    g_auto(Row) row = read_row(line, separator, 1);
    return is_plain_header(&row, separator) || starts_table(&row, separator);
}

char ra_delimited_detect(const char *text)
{
    const guint max_lines_above = 10000;
    for (RaLine line = ra_line_first(text); line.start && line.number <= max_lines_above;
         line = ra_line_next(line))
        for (const char *separator = "\t;,"; *separator; separator++)
            if (is_first_header(line, *separator))
                return *separator;
    return '\0';
}

/* Whether a row starts a new table. A row without numbers may also be a failed measurement, so a
 * header must repeat half of the current column names, or start a table of another width. */
static bool is_later_header(const RaTable *table, const Row *row, char separator)
{
    const size_t longest_name = 200; /* turning each long answer into a key would be slow */
    if (!may_be_header(row))
        return false;
    guint known_names = 0;
    guint outcomes = 0;
    for (guint i = 0; i < row->cells->len; i++) {
        const char *cell = row->cells->pdata[i];
        g_autofree char *key = strlen(cell) > longest_name ? g_strdup(cell) : ra_table_key(cell);
        bool is_known = g_hash_table_contains(table->key_set, key);
        known_names += is_known;
        outcomes += is_known && ra_name_in(key, RA_NAMES_PASS_WORD);
    }
    /* "A/0,passed" under "task_id,passed" is a row. */
    return known_names == row->filled || 2 * (known_names - outcomes) >= row->filled ||
           (row->filled != table->keys->len && row->filled == row->cells->len &&
            starts_table(row, separator));
}

/* A single word above a row of numbers is a row whose other cells are missing, not a log line. */
static bool is_bare_label(const Row *row, RaLine line, char separator)
{
    RaLine next = ra_line_next(line);
    if (row->cells->len != 1 || !next.start || strpbrk(row->cells->pdata[0], " :.") ||
        ra_line_reports_crash(line))
        return false;
    g_auto(Row) below = read_row(next, separator, 1);
    return below.numbers > 0;
}

static bool is_log_line(const RaTable *table, const Row *row, RaLine line, char separator)
{
    if (row->cells->len == table->keys->len || !looks_like_log(row))
        return false;
    bool may_be_truncated = ra_line_lacks_newline(line) && !ra_line_contains(line, ": ");
    bool is_bare_number = row->cells->len == 1 && row->numbers == 1;
    return row->filled == 0 ||
           !(may_be_truncated || is_bare_number || is_bare_label(row, line, separator));
}

static bool add_row_or_skip(RaTable *table, const Row *row, RaLine line, char separator,
                            GError **error)
{
    if (!row->is_closed)
        return ra_fail(error, "line %u: a quote is never closed. Was the file cut short?",
                       line.number);
    if (is_later_header(table, row, separator))
        return ra_table_set_header(table, row->cells, line.number, error);
    if (!is_log_line(table, row, line, separator))
        return ra_table_add_row(table, row->cells, line.number, error);
    ra_content_skip_line(table->content, line);
    return true;
}

static bool names_texts(const Row *header)
{
    static const RaNameListId questions[] = {RA_NAMES_PROMPT_COLUMN, RA_NAMES_QUESTION_ID,
                                             RA_NAMES_ANY_ID, RA_NAMES_REQUEST_ID};
    bool has_answer = false;
    bool has_question = false;
    for (guint i = 0; i < header->cells->len; i++) {
        g_autofree char *key = ra_table_key(header->cells->pdata[i]);
        has_answer |= ra_content_names_answers(key);
        for (size_t j = 0; j < G_N_ELEMENTS(questions); j++)
            has_question |= ra_name_in(key, questions[j]);
    }
    return has_answer && has_question;
}

static bool is_text_header(RaLine line, char separator)
{
    if (is_comment(line) || !memchr(line.start, separator, line.length))
        return false;
    g_auto(Row) row = read_row(line, separator, 1);
    return may_be_header(&row) && names_texts(&row);
}

char ra_delimited_detect_texts(const char *text)
{
    const guint max_lines_above = 10;
    const size_t longest_line = 10000;
    for (RaLine line = ra_line_first(text); line.start && line.number <= max_lines_above;
         line = ra_line_next(line)) {
        if (line.length > longest_line || strchr("{[|", *line.start))
            break;
        for (const char *separator = "\t;,"; *separator; separator++)
            if (is_text_header(line, *separator))
                return *separator;
    }
    return '\0';
}

/* Above a table of texts, only a table with numbers is more than a title. */
static bool starts_first_table(const RaDelimited *reader, RaLine line)
{
    if (!reader->holds_texts)
        return is_first_header(line, reader->separator);
    if (is_text_header(line, reader->separator))
        return true;
    g_auto(Row) row = read_row(line, reader->separator, 1);
    return is_first_header(line, reader->separator) && starts_table(&row, reader->separator);
}

/* A prompt may start like a comment, but then its row is as wide as the header. */
static bool is_text_row(const RaDelimited *reader, RaLine line)
{
    const guint most_lines = 1000;
    if (!reader->holds_texts || !reader->table.keys ||
        !ra_name_in(reader->table.keys->pdata[0], RA_NAMES_PROMPT_COLUMN))
        return false;
    g_auto(Row) row = read_row(line, reader->separator, most_lines);
    return !row.is_closed || row.cells->len == reader->table.keys->len;
}

const char *ra_delimited_feed(RaDelimited *reader, const char *text, bool is_last, GError **error)
{
    RaTable *table = &reader->table;
    char separator = reader->separator;
    RaLine line = ra_line_first(text);
    for (line.number += reader->lines_read; line.start; line = ra_line_next(line)) {
        if (!table->keys && !starts_first_table(reader, line)) {
            ra_content_skip_line(table->content, line);
            continue;
        }
        bool may_be_comment = is_comment(line) && !is_text_row(reader, line);
        g_auto(Row) row = read_row(line, separator, may_be_comment ? 1 : G_MAXUINT);
        if (!row.is_closed && !may_be_comment && !is_last)
            break;
        /* A line that starts with #3 or #DIV/0! can be a row and not a comment. */
        bool is_skipped = table->keys && may_be_comment && !ra_line_ends(line, '!') &&
                          (row.cells->len != table->keys->len || row.numbers == 0);
        if (!is_skipped &&
            !(table->keys ? add_row_or_skip(table, &row, line, separator, error)
                          : ra_table_set_header(table, row.cells, line.number, error)))
            return NULL;
        line = row.last;
    }
    reader->lines_read = line.number - 1;
    if (is_last && !ra_table_finish(table, error))
        return NULL;
    return line.start ? line.start : text + strlen(text);
}
