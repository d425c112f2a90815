/* Reads verdict.csv as one table. The CSV reader in formats/ is not used, because it skips lines
 * that look like comments or logs, and here every line must be checked. */
#include "bundle/published/report.h"

#include <csv.h>
#include <string.h>

typedef struct {
    RaPublishedTable *table;
    GPtrArray *row; /* receives the next cell: the titles at first, and NULL between rows */
} Reader;

static void on_cell(void *start, size_t length, void *data)
{
    Reader *reader = data;
    if (!reader->row)
        reader->row = ra_published_add_row(reader->table);
    g_ptr_array_add(reader->row, g_strndup(length > 0 ? start : "", length));
}

static void on_row_end(G_GNUC_UNUSED int terminator, void *data)
{
    ((Reader *)data)->row = NULL;
}

bool ra_published_read_csv(const char *text, RaPublishedReport *report, GError **error)
{
    RaPublishedTable *table = ra_published_add_table(report);
    Reader reader = {table, table->titles};
    size_t length = strlen(text);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    /* libcsv grows its buffer by a fixed step, which takes quadratic time on a long cell. */
    csv_set_blk_size(&parser, length + 2);
    bool ok = csv_parse(&parser, text, length, on_cell, on_row_end, &reader) == length &&
              csv_fini(&parser, on_cell, on_row_end, &reader) == 0;
    csv_free(&parser);
    return ok || ra_fail(error, "is not valid CSV: a quote is misplaced or never closed");
}
