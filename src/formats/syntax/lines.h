/* Text a line at a time, without what terminals and Windows add to it. */
#pragma once

#include "base/text.h"

/* Appends the next lines of `file`, with LF line ends and no colour codes or byte-order marks. */
bool ra_lines_append(RaTextFile *file, GString *out, GError **error) RA_MUST_CHECK;

typedef struct {
    const char *start; /* not ended by NUL; NULL after the last line */
    size_t length;     /* without the line end */
    guint number;      /* from 1 */
} RaLine;

/* The first line of `text`, and the one after `line`. */
RaLine ra_line_first(const char *text);
RaLine ra_line_next(RaLine line);

/* `line` without the spaces around it. It has no next line. */
RaLine ra_line_trim(RaLine line);

/* Whether the text stops without ending this line. */
bool ra_line_is_unended(RaLine line);

bool ra_line_starts(RaLine line, const char *prefix);
bool ra_line_ends(RaLine line, char last);
bool ra_line_holds(RaLine line, const char *part);

/* Whether a line of a log says that the program died. */
bool ra_line_tells_of_crash(RaLine line);
