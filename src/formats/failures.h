/* Recognises the ways in which a file reports a failed measurement. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Reads the "failures" member of a record. Any value that is not empty counts as a failure,
 * whatever its type. */
void ra_failures_read(RaRun *run, const cJSON *failures);

/* Adds a failure to `run` if this member of a free-form file reports one, as in "exit_code": 1,
 * "status": "timeout", "error": "out of memory" or "ok": false. `measurement` may be NULL. */
void ra_failures_detect(RaRun *run, const char *measurement, const cJSON *member);
