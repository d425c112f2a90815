/* The main loop of a study: runs rounds, locally or on Slurm, until there is a reason to stop. */
#pragma once

#include "launch/study.h"

/* Lets a gate stop early. Given the RaRun of each run so far, `next_look` returns the number of
 * rounds at which to call it again, or 0 to stop now. At a look it sets *unsettled to a new array
 * with the base names of the quantities that have not passed. A measurement with none of those is
 * not launched again. */
typedef struct {
    guint (*next_look)(const GPtrArray *runs, GPtrArray **unsettled, void *data);
    void *data;
} RaStoppingRule;

/* Launches whatever the journal does not have yet. With `rule` NULL, all planned rounds run. */
bool ra_study_run(RaStudy *study, const RaStoppingRule *rule, GError **error) RA_MUST_CHECK;
