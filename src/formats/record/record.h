/* Our own format, described in schemas/run.schema.json. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* The top-level keys that are not context, ended by NULL. */
extern const char *const ra_record_own_keys[];

/* Reads a JSON object as a run. */
RaRun *ra_record_read(const cJSON *record, GError **error) RA_MUST_CHECK;

/* Appends `run` as a record that gives the same verdicts as the file it came from. */
void ra_record_write(const RaRun *run, GString *out);

/* The same as an object to print, of which the deeper parts are already text. */
cJSON *ra_record_build(const RaRun *run);
