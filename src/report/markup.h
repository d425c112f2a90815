/* Markdown in which text stays text, laid out to be readable in a terminal too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends `text` so that it renders as itself, in a line or in a table cell. It escapes no more
 * than it must: a name such as model.load_time_ms is left alone. */
void ra_markup_text(GString *out, const char *text);

/* The same, cut to 1,000 characters. */
void ra_markup_excerpt(GString *out, const char *text);

/* The whole of it as a paragraph, after a blank line. */
void ra_markup_paragraph(GString *out, const char *text);

void ra_markup_heading(GString *out, const char *title);

typedef struct RaGrid RaGrid;

RaGrid *ra_grid_new(void);

/* A table with these NULL-terminated columns. A title that starts with > is right-aligned. */
RaGrid *ra_grid_with(const char *const *titles);
void ra_grid_free(RaGrid *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGrid, ra_grid_free)

typedef enum { RA_LEFT, RA_RIGHT } RaAlignment;

/* Columns come first, then the cells, row by row. */
void ra_grid_column(RaGrid *table, const char *title, RaAlignment alignment);
void ra_grid_cell(RaGrid *table, const char *text);
void ra_grid_printf(RaGrid *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends the table after a blank line, with its columns padded. */
void ra_grid_write(const RaGrid *table, GString *out);
