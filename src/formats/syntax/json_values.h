/* Parses the JSON values in a file: one document, JSON Lines, or several appended documents. Each
 * value starts on a new line, and there may be log lines between the values. */
#pragma once

#include "formats/syntax/content.h"

/* Whether some line of `text` starts a value. */
bool ra_json_values_detect(const char *text);

/* An incremental parser, which is fed the file in pieces of complete lines. */
typedef struct RaJsonValues RaJsonValues;

RaJsonValues *ra_json_values_new(RaContent *content);
void ra_json_values_free(RaJsonValues *values);

/* From now on, an object on one line may have these members unparsed. See base/json/deferred.h. */
void ra_json_values_defer(RaJsonValues *values, const char *const *keys);

/* Adds the values that end in `text` to the content. */
bool ra_json_values_feed(RaJsonValues *values, const char *text, GError **error) RA_MUST_CHECK;

/* Fails if the last value is incomplete, or if the skipped lines contain a CSV table. */
bool ra_json_values_finish(RaJsonValues *values, GError **error) RA_MUST_CHECK;
