/* Catches a base, head or arm that does not run its own build. The sides would then run the same
 * program, and a gate would wrongly pass. */
#pragma once

#include "launch/study.h"

/* Fails if none of the run's programs is in its "path", or if its "folder" has a program that the
 * run takes from elsewhere. The tasks must have been described. */
bool ra_check_own_programs_are_used(const RaStudy *study, guint run_index,
                                    GError **error) RA_MUST_CHECK;
