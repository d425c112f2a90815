/* Loads runs from files and directories. Errors name the file. */
#pragma once

#include "readers/run_files.h"

/* Reads a file, standard input for "-", or all files in and below a directory. A broken file in a
 * directory is recorded as a failure of the run and is not an error. */
RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error) RA_MUST_CHECK;

/* Reads all the NULL-terminated `paths` into one run. */
RaRun *ra_run_load_all(const char *const *paths, const RaReadOptions *options,
                       GError **error) RA_MUST_CHECK;

/* Reads each of the NULL-terminated `paths` as a separate run. The array owns the runs. Each
 * glob or pattern in `options` must match a file in at least one of the runs. */
GPtrArray *ra_run_load_each(const char *const *paths, const RaReadOptions *options,
                            GError **error) RA_MUST_CHECK;
