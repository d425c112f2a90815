/* Parses a JSON object without the members that are large and seldom needed. */
#pragma once

#include "base/json/json.h"

/* Parses one object, but keeps the members with the NULL-terminated `keys` as unparsed text, of
 * type cJSON_Raw. Those are only checked for closed quotes and brackets. Returns NULL for any other
 * text, for which ra_json_parse() gives the reason. */
cJSON *ra_json_parse_deferring(const char *text, size_t length, const char *const *keys);

/* Parses that member of `object` in place, if it was deferred. */
bool ra_json_parse_deferred(cJSON *object, const char *key, GError **error) RA_MUST_CHECK;

/* The text of a member that is still deferred, or NULL. */
const char *ra_json_deferred_text(const cJSON *object, const char *key);
