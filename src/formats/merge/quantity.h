/* One quantity from the files that repeat it. */
#pragma once

#include "record/run.h"

/* Copies `from` into a new quantity of `run`, with the items and counts of `itemised`. */
void ra_merge_first(RaRun *run, RaQuantity *merged, const RaQuantity *from,
                    const RaQuantity *itemised);

/* Adds `from` as further launches. Items stay only while all repeats agree on them. Fails if the
 * units differ. */
bool ra_merge_repeat(RaQuantity *merged, const RaQuantity *from, GError **error) RA_MUST_CHECK;
