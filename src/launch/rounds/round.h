/* Runs rounds on this machine, one launch at a time. */
#pragma once

#include "launch/study.h"

/* Writes the machine's description to the journal, and runs the warm-up rounds. The first of those
 * also gives the results of the deterministic measurements. */
bool ra_rounds_warm_up(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Runs one timed round. `round_id` seeds the order of its launches, and must be unique in the
 * study. It differs from the round's number on Slurm, where jobs run at the same time. */
bool ra_rounds_run_next(RaStudy *study, guint round_id, GError **error) RA_MUST_CHECK;
