/* Adds summary fields beside the results of a record, where readers of published records expect
 * them. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* `record` was built from `run`. Adds "passed" and "total" beside a "score". Adds X_tokens and
 * X_stddev beside X_tps, if X_tokens is a setting. The record still reads back as the same run. */
void ra_record_add_summary_fields(cJSON *record, const RaRun *run);
