/* Context fields from JSON values. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Each field of a row costs time for each of its quantities. */
#define RA_MAX_ROW_FIELDS 1000

/* `node` as one field. The run owns the field's strings. */
RaField ra_field_from_json(RaRun *run, const char *key, const cJSON *node);

/* Sets `key` in the run's context, or key.member for each member of an object. Null and empty
 * text set nothing. Fails only when a key passes RA_MAX_NAME_BYTES. */
bool ra_fields_add(RaRun *run, const char *key, const cJSON *node, GError **error) RA_MUST_CHECK;

/* Whether all that is in this member describes the run, as in "config" or "machine". */
bool ra_fields_is_section(const cJSON *member);

/* The text of a member of `object` such as "timestamp" or "date", or NULL. */
const char *ra_fields_start_time(const cJSON *object);
