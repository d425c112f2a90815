/* Several files as one run. */
#pragma once

#include "formats/merge/part.h"

/* Where files measure the same test, the fields in which their contexts differ tell the rows apart,
 * and files that differ in none, nor in their series, are launches. The result shares nothing with
 * the parts. */
RaRun *ra_merge(const RaPart *parts, guint count, GError **error) RA_MUST_CHECK;
