/* The ways in which a file says that a measurement failed. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Reads a record's "failures". Whatever shape it has, anything but an empty one is a failure. */
void ra_failures_read(RaRun *run, const cJSON *failures);

/* Adds a failure of `measurement`, which may be NULL, if this member of a home-made file tells of
 * one: "exit_code": 1, "status": "timeout", "error": "out of memory", "ok": false. */
void ra_failures_notice(RaRun *run, const char *measurement, const cJSON *member);
