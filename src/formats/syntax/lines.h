/* Reads text line by line, without colour codes, carriage returns or byte-order marks. */
#pragma once

#include "base/text.h"
#include "formats/input/text.h"

/* Appends the next lines of `file`, with LF line ends and no colour codes or byte-order marks. */
bool ra_lines_append(RaTextFile *file, GString *out, GError **error) RA_MUST_CHECK;

/* All lines of the file, in the same way. */
GString *ra_lines_read(RaInputFile file, const char *encoding, GError **error) RA_MUST_CHECK;

typedef struct {
    const char *start; /* not ended by NUL; NULL after the last line */
    size_t length;     /* without the line end */
    guint number;      /* from 1 */
} RaLine;

/* The first line of `text`, and the one after `line`. */
RaLine ra_line_first(const char *text);
RaLine ra_line_next(RaLine line);

/* `line` without leading and trailing spaces. Do not pass the result to ra_line_next(). */
RaLine ra_line_trim(RaLine line);

/* Whether this is the last line and has no line end. */
bool ra_line_lacks_newline(RaLine line);

bool ra_line_starts(RaLine line, const char *prefix);
bool ra_line_ends(RaLine line, char last);
bool ra_line_contains(RaLine line, const char *part);

/* Whether a log line says that the program crashed or was killed. */
bool ra_line_reports_crash(RaLine line);
