/* One file as a run. */
#pragma once

#include "formats/format.h"

/* A producer's format if one recognises `source`, failing that a generic one, or NULL. */
const RaFormat *ra_source_format(const RaSource *source);

/* Reads `source` in `format`, which may be NULL. The error does not name the file. */
RaRun *ra_source_read(RaSource *source, const RaFormat *format, GError **error) RA_MUST_CHECK;
