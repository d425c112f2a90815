/* Leaves out the quantities that --only, --ignore and --shared exclude, and reports them. */
#pragma once

#include "judge/core/verdict.h"

/* Sets "ignore" in the criteria of each such quantity in `aligned`, and adds findings that list
 * them and that say which files were chosen. The criteria and the info must be set. */
void ra_select_quantities(RaVerdict *verdict, const GPtrArray *aligned);

/* Adds the finding for a glob of `flag` that matches none of `aligned`. */
void ra_report_unmatched_glob(RaVerdict *verdict, const GPtrArray *aligned, const char *flag,
                              const char *glob);
