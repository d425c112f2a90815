#include "formats/syntax/markdown.h"

#include "formats/syntax/table.h"

#include <string.h>

/* The line under a header: | --- | --: | */
static bool is_rule(RaLine line)
{
    return line.start && strspn(line.start, "|-: \t") == line.length &&
           ra_line_contains(line, "|") && ra_line_contains(line, "-");
}

static bool is_header(RaLine line)
{
    return ra_line_contains(line, "|") && !is_rule(line) && is_rule(ra_line_next(line));
}

bool ra_markdown_detect(const char *text)
{
    if (!strchr(text, '|'))
        return false;
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line))
        if (is_header(line))
            return true;
    return false;
}

/* Removes the asterisks or backquotes around a cell. People often put the best value in bold. */
static char *without_emphasis(const GString *text)
{
    g_autofree char *cell = ra_table_cell(text->str, text->len);
    size_t length = strlen(cell);
    size_t marks = strspn(cell, "*`");
    bool is_wrapped = 2 * marks < length && strspn(cell + length - marks, "*`") == marks;
    return is_wrapped ? ra_table_cell(cell + marks, length - 2 * marks) : g_steal_pointer(&cell);
}

static GPtrArray *split_cells(RaLine line)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t i = ra_line_starts(line, "|"); i < line.length; i++) {
        if (line.start[i] == '|') {
            g_ptr_array_add(cells, without_emphasis(cell));
            g_string_truncate(cell, 0);
            continue;
        }
        i += line.start[i] == '\\' && line.start[i + 1] == '|';
        g_string_append_c(cell, line.start[i]);
    }
    if (cell->len > 0)
        g_ptr_array_add(cells, without_emphasis(cell));
    return cells;
}

static bool add_row(RaTable *table, RaLine header, RaLine row, GError **error)
{
    if (ra_line_ends(header, '|') && (row.length == 1 || !ra_line_ends(row, '|')))
        return ra_fail(error, "line %u: the row has no closing |. Was the file cut short?",
                       row.number);
    g_autoptr(GPtrArray) cells = split_cells(row);
    return ra_table_add_row(table, cells, row.number, error);
}

bool ra_markdown_parse(const char *text, RaContent *content, GError **error)
{
    g_auto(RaTable) table = {.content = content};
    RaLine header = {0};
    bool interrupted = true;
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        RaLine row = ra_line_trim(line);
        /* Log lines may come between the rows. After such a line, only a leading | identifies a
         * row. */
        bool is_row = ra_line_starts(header, "|") ? ra_line_starts(row, "|")
                                                  : !interrupted && ra_line_contains(row, "|");
        if (is_header(line)) {
            g_autoptr(GPtrArray) cells = split_cells(row);
            if (!ra_table_set_header(&table, cells, line.number, error))
                return false;
            header = row;
            interrupted = false;
        } else if (!is_row) {
            ra_content_skip_line(content, line);
            interrupted = true;
        } else if (!is_rule(line) && !add_row(&table, header, row, error)) {
            return false;
        }
    }
    return ra_table_finish(&table, error);
}
