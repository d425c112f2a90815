/* Decides which files are repeats of one measurement, and keeps the others apart. */
#pragma once

#include "formats/merge/part.h"

/* `groups` has one GArray of RaOccurrence for each base name, with the rows that the files' content
 * gives. Sets `needs_file` in each, and notes the guesses in `run`. Returns the value of the field
 * "file" for each part, which may be "". The caller frees the array, and not the strings.
 * ra_merge() describes `refuted`. */
const char **ra_repeats_separate(RaRun *run, const RaPart *parts, guint count,
                                 const GPtrArray *groups, GHashTable *refuted);
