/* Chooses the format of one file and reads the file into a run. */
#pragma once

#include "formats/format.h"

/* Returns the format of a known program if one recognises `source`, otherwise a generic format,
 * otherwise NULL. */
const RaFormat *ra_source_format(const RaSource *source);

/* Reads `source` in `format`. If `format` is NULL, it fails and explains why the file cannot be
 * read. The error does not name the file. */
RaRun *ra_source_read(RaSource *source, const RaFormat *format, GError **error) RA_MUST_CHECK;

/* The name to show for the format of `source`. */
const char *ra_source_format_name(const RaSource *source, const RaFormat *format);
