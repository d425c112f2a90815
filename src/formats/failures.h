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

/* Whether ra_failures_detect() would add one, for this member or for some value under this key. */
bool ra_failures_is_reported(const cJSON *member, bool is_top_level);
bool ra_failures_may_be_under(const char *key);
