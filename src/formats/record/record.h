/* Reads and writes run records, reproaudit's own format. schemas/run.schema.json describes it. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* The top-level keys that are not context, ended by NULL. */
extern const char *const ra_record_reserved_keys[];

/* Reads a JSON object as a run. */
RaRun *ra_record_read(const cJSON *record, GError **error) RA_MUST_CHECK;

/* Appends `run` as a record. The record gives the same verdicts as the file that `run` came from.
 */
void ra_record_write(const RaRun *run, GString *out);

/* Builds the same record as a cJSON object. It is only for printing: some nested parts are raw
 * text. */
cJSON *ra_record_build(const RaRun *run);
