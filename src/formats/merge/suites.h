/* Keeps apart the suites of files that measure different things, such as MMLU for two models. */
#pragma once

#include "formats/merge/part.h"

/* `groups` has one GArray of RaOccurrence for each base name, with their final rows. Adds to the
 * name of each one's suite the fields that tell the files apart, as in
 * mmlu[model=a]. */
void ra_suites_name(RaRun *run, const GPtrArray *groups);
