/* Loads the input of a history, where one file may hold many runs. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* The runs in a table of runs or a data.js, or else the one run that ra_run_load() reads. The array
 * owns them, and is never empty. Errors name the file. */
GPtrArray *ra_load_runs_in(const char *path, const RaReadOptions *options,
                           GError **error) RA_MUST_CHECK;
