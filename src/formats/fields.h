/* Converts JSON values to context fields. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* The most fields that one row of a result table may have. Each of the row's quantities is named
 * after these fields, so the cost is fields times quantities. */
#define RA_MAX_ROW_FIELDS 1000

/* Converts `node` to one field. The run owns the field's strings. */
RaField ra_field_from_json(RaRun *run, const char *key, const cJSON *node);

/* Sets `key` in the run's context. For an object, sets key.member for each member. Null and empty
 * text are skipped. Fails only if a key is longer than RA_MAX_NAME_BYTES. */
bool ra_fields_add(RaRun *run, const char *key, const cJSON *node, GError **error) RA_MUST_CHECK;

/* Whether the whole content of this member is context, as for "config" or "machine". */
bool ra_fields_is_section(const cJSON *member);

/* The date in a member of `object` such as "timestamp" or "date", or NULL. */
const char *ra_fields_start_time(const cJSON *object);
