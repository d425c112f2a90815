/* Parses CSV tables with commas, semicolons or tabs, which may be surrounded by titles, comments
 * and log lines. This is the only user of libcsv. It rejects unclosed quotes and rows of the wrong
 * length, and accepts a quote inside a cell, as in 5" disk. */
#pragma once

#include "formats/syntax/content.h"

/* The separator of the first table in `text`, or NUL if there is none. */
char ra_delimited_detect(const char *text);

/* Adds the rows of every table to `content`. */
bool ra_delimited_parse(const char *text, char separator, RaContent *content,
                        GError **error) RA_MUST_CHECK;
