/* A table in a document. Add the columns first, and then the cells, row by row. */
#pragma once

#include "document/style.h"

#include <glib.h>

typedef enum {
    RA_LEFT = 0,
    RA_RIGHT = 1 << 0,    /* for numbers, which a terminal never wraps */
    RA_OPTIONAL = 1 << 1, /* a narrow terminal may leave the column out, starting from the right */
    /* Markdown and HTML show the cells' styles, as a terminal always does, and the title wraps. */
    RA_RICH = 1 << 2,
} RaColumnFlags;

/* A terminal breaks a longer word in the title of an RA_RICH column. */
enum { RA_MAX_TITLE_WORD = 24 };

typedef struct {
    const char *title;
    guint flags; /* RaColumnFlags */
} RaColumn;

typedef struct RaPageTable RaPageTable;

RaPageTable *ra_page_table_new(void);
void ra_page_table_free(RaPageTable *table);

void ra_add_column(RaPageTable *table, const char *title, guint flags);
void ra_add_cell(RaPageTable *table, const char *text);
void ra_add_cell_printf(RaPageTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ra_add_styled_cell(RaPageTable *table, RaStyle style, const char *text);

/* Gives the last cell or title a faint second line. Markdown puts it in brackets after the text. */
void ra_add_cell_note(RaPageTable *table, const char *note);

/* For the writers. Row 0 holds the column titles. */

typedef struct {
    const char *text;
    RaStyle style;
} RaCell;

guint ra_page_table_column_count(const RaPageTable *table);
guint ra_page_table_row_count(const RaPageTable *table);
guint ra_page_table_flags(const RaPageTable *table, guint column);
RaCell ra_page_table_cell(const RaPageTable *table, guint row, guint column);

/* The note of a cell from ra_page_table_cell(). It is empty if there is none. */
const char *ra_cell_note(RaCell cell);
