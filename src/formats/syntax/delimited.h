/* Parses CSV tables with commas, semicolons or tabs, which may be surrounded by titles, comments
 * and log lines. This is the only user of libcsv. It rejects unclosed quotes and rows of the wrong
 * length, and accepts a quote inside a cell, as in 5" disk. */
#pragma once

#include "formats/syntax/table.h"

/* The separator of the first table in `text`, or NUL if there is none. */
char ra_delimited_detect(const char *text);

/* The separator if one of the first lines names a column of generated answers and one of ids or
 * prompts, or NUL. The cells of such a table may hold lines that look like JSON, Markdown or a log.
 */
char ra_delimited_detect_texts(const char *text);

/* Start with `table.content`, `separator` and `holds_texts` set. The caller clears the table. */
typedef struct {
    RaTable table;
    char separator;
    bool holds_texts; /* see ra_delimited_detect_texts() */
    guint lines_read;
} RaDelimited;

/* Adds the rows in the next lines of the file to the content. Returns the start of a last row whose
 * quote is still open, which must be given again, or the end of `text`. NULL on failure. */
const char *ra_delimited_feed(RaDelimited *reader, const char *text, bool is_last,
                              GError **error) RA_MUST_CHECK;
