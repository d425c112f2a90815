/* A bundle is for publishing, so it does not hold what the model wrote. It keeps a digest of each
 * answer, the numbers from which the verdict follows, and the excerpts that its reports show. */
#pragma once

#include "judge/core/verdict.h"

/* Appends the record of the verdict's run number `run`, with its answers reduced to those.
 * `id` replaces the run's own. */
void ra_write_record_without_text(const RaVerdict *verdict, guint run, const char *id,
                                  GString *out);
