/* Turns the cells of CSV and Markdown tables into records. Cells are arrays of trimmed `char *`. */
#pragma once

#include "formats/syntax/content.h"

typedef struct {
    RaContent *content;
    GPtrArray *keys; /* from the current header, or NULL before the first header */
    GHashTable *key_set;
    guint header_line;
    bool has_rows;
} RaTable;

void ra_table_clear(RaTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaTable, ra_table_clear)

/* The key for a column's name: "Mean TTFT" gives mean_ttft. The caller frees it. */
char *ra_table_key(const char *name);

/* A copy of a cell without leading and trailing spaces, including no-break spaces. */
char *ra_table_cell(const char *start, size_t length);

/* Finishes the current table and starts a new one with these column names. */
bool ra_table_set_header(RaTable *table, const GPtrArray *cells, guint line,
                         GError **error) RA_MUST_CHECK;

/* Adds a record to the content, unless all the cells are empty. */
bool ra_table_add_row(RaTable *table, const GPtrArray *cells, guint line,
                      GError **error) RA_MUST_CHECK;

/* Fails if the current header has no rows, which happens when a program crashes in its first test.
 */
bool ra_table_finish(const RaTable *table, GError **error) RA_MUST_CHECK;
