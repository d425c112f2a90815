#pragma once

#include "formats/source.h"
#include "record/run.h"

/* Reads the run at `path`, or on standard input for "-". The error names the file. */
RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error) RA_MUST_CHECK;

/* The same for a source that is already open. */
RaRun *ra_run_read(RaSource *source, const char *path, GError **error) RA_MUST_CHECK;
