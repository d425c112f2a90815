/* What the readers of files with many runs share. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Adds the result that an object gives as "name", "value" and "unit". A name that repeats is
 * another launch. `row` may be NULL. */
bool ra_add_named_value(RaRun *run, const RaRow *row, const cJSON *object, RaBetter better,
                        GError **error) RA_MUST_CHECK;

/* Calls ra_run_finish() for each RaRun. */
bool ra_finish_runs(const GPtrArray *runs, GError **error) RA_MUST_CHECK;
