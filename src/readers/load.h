/* From a path to a run. Errors name the file. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* The context field that lists the files of a directory that hold no results. */
#define RA_PASSED_OVER_KEY "logs.passed_over"

/* Reads a file, standard input for "-", or all files in and below a directory. There, a file that
 * is broken becomes a failure of the run. */
RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error) RA_MUST_CHECK;

/* Reads one or more such paths, ended by NULL, together as one run. */
RaRun *ra_run_load_all(const char *const *paths, const RaReadOptions *options,
                       GError **error) RA_MUST_CHECK;

/* Reads each path as a run of its own, into an array that owns them. */
GPtrArray *ra_run_load_each(const char *const *paths, const RaReadOptions *options,
                            GError **error) RA_MUST_CHECK;
