/* Numbers that say how exact another is: the two ends of its interval, or its error. */
#pragma once

#include "formats/member.h"
#include "record/run.h"

/* Sets the interval of each RaMember that others bound, as ci_low and ci_high bound a score. */
void ra_bounds_attach(GArray *members);

/* For a comparison, in which such numbers are no results: moves each quantity that is a bound or an
 * error into the quantity that it describes. */
void ra_bounds_absorb(RaRun *run);
