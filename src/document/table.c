#include "document/table.h"

#include "base/text.h"

#include <string.h>

/* A table can have millions of cells, so they share one buffer instead of being blocks. */
struct RaPageTable {
    GArray *flags; /* a guint for each column */
    GString
        *cells; /* for each cell: its style as one byte, its text and its note, each with a NUL */
    GArray *offsets; /* a size_t for each cell: where it starts in `cells` */
};

RaPageTable *ra_page_table_new(void)
{
    RaPageTable *table = g_new(RaPageTable, 1);
    *table = (RaPageTable){.flags = g_array_new(FALSE, FALSE, sizeof(guint)),
                           .cells = g_string_new(NULL),
                           .offsets = g_array_new(FALSE, FALSE, sizeof(size_t))};
    return table;
}

void ra_page_table_free(RaPageTable *table)
{
    g_array_unref(table->flags);
    g_string_free(table->cells, TRUE);
    g_array_unref(table->offsets);
    g_free(table);
}

void ra_add_column(RaPageTable *table, const char *title, guint flags)
{
    g_assert(table->offsets->len == table->flags->len);
    g_array_append_val(table->flags, flags);
    ra_add_cell(table, title);
}

void ra_add_styled_cell(RaPageTable *table, RaStyle style, const char *text)
{
    g_autofree char *excerpt =
        strlen(text) > RA_MAX_EXCERPT ? ra_text_shorten(text, RA_MAX_EXCERPT) : NULL;
    size_t offset = table->cells->len;
    g_array_append_val(table->offsets, offset);
    g_string_append_c(table->cells, (char)style);
    g_string_append(table->cells, excerpt ? excerpt : text);
    g_string_append_len(table->cells, "\0", 2);
}

void ra_add_cell_note(RaPageTable *table, const char *note)
{
    g_autofree char *excerpt = ra_text_shorten(note, RA_MAX_EXCERPT);
    g_string_insert(table->cells, (gssize)table->cells->len - 1, excerpt);
}

void ra_add_cell(RaPageTable *table, const char *text)
{
    ra_add_styled_cell(table, RA_PLAIN, text);
}

void ra_add_cell_printf(RaPageTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char text[4 * RA_MAX_EXCERPT + 8]; /* room for the longest excerpt in UTF-8 */
    (void)g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ra_add_cell(table, text);
}

guint ra_page_table_column_count(const RaPageTable *table)
{
    return table->flags->len;
}

guint ra_page_table_row_count(const RaPageTable *table)
{
    g_assert(table->flags->len > 0 && table->offsets->len % table->flags->len == 0);
    return table->offsets->len / table->flags->len;
}

guint ra_page_table_flags(const RaPageTable *table, guint column)
{
    return g_array_index(table->flags, guint, column);
}

RaCell ra_page_table_cell(const RaPageTable *table, guint row, guint column)
{
    size_t offset = g_array_index(table->offsets, size_t, row * table->flags->len + column);
    const char *cell = table->cells->str + offset;
    return (RaCell){cell + 1, (RaStyle)cell[0]};
}

const char *ra_cell_note(RaCell cell)
{
    return cell.text + strlen(cell.text) + 1;
}
