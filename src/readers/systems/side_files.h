/* Finds the files that lie beside the results and are not results themselves. */
#pragma once

#include "readers/run_files.h"

/* Leaves out series of samples of the machine's state, and makes a manifest's numbers context.
 * Appends the names of the former to `telemetry`. A file that --include names stays as it is. */
void ra_side_files_set_aside(const RaRunFiles *files, GPtrArray *telemetry);
