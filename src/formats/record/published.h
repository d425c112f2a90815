/* The layout in which records are published has some figures beside the result that they describe.
 */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Adds them to `record`, which was built from `run`: "passed" and "total" beside a "score", and
 * X_tokens and X_stddev beside an X_tps whose tokens are a setting. They read back as they were. */
void ra_record_add_summary_fields(cJSON *record, const RaRun *run);
