/* CSV with commas, semicolons or tabs, among titles, comments and log lines. This wrapper owns
 * libcsv's quirks: it refuses an unclosed quote and ragged rows, and accepts 5" disk. */
#pragma once

#include "formats/syntax/content.h"

/* The separator of the first table in `text`, or NUL if there is none. */
char ra_delimited_detect(const char *text);

/* Adds the rows of every table to `content`. */
bool ra_delimited_parse(const char *text, char separator, RaContent *content,
                        GError **error) RA_MUST_CHECK;
