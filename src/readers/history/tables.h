/* Reads the files that hold many runs. Each function gives an array that owns its RaRun. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* A table with a row for each value: the columns run, date, name and value, and optionally unit and
 * better. Without run and date it holds one run, which has no id. */
bool ra_is_table_of_runs(const RaSource *source);
GPtrArray *ra_read_table_of_runs(RaSource *source, GError **error) RA_MUST_CHECK;

/* The data.js of github-action-benchmark, or the same data as plain JSON. */
bool ra_is_action_benchmark(const RaSource *source);
GPtrArray *ra_read_action_benchmark(const RaSource *source, GError **error) RA_MUST_CHECK;
