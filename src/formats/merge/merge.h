/* Merges several files into one run. */
#pragma once

#include "formats/merge/part.h"

/* If several files have the same quantity, the context fields in which they differ become row
 * fields. Files with the same context and the same series become launches. The result shares no
 * memory with the parts. */
RaRun *ra_merge(const RaPart *parts, guint count, GError **error) RA_MUST_CHECK;
