/* The JSON values of a file: one document, JSON Lines, or documents that were appended to each
 * other. A value starts on a line of its own, and log lines may stand around it. */
#pragma once

#include "formats/syntax/content.h"

/* Whether some line of `text` starts a value. */
bool ra_json_values_detect(const char *text);

/* Takes a file in pieces of whole lines. */
typedef struct RaJsonValues RaJsonValues;

RaJsonValues *ra_json_values_new(RaContent *content);
void ra_json_values_free(RaJsonValues *values);

/* Adds the values that end in `text` to the content. */
bool ra_json_values_feed(RaJsonValues *values, const char *text, GError **error) RA_MUST_CHECK;

/* Fails if the last value is still open, or if what was taken for a log holds a table. */
bool ra_json_values_finish(RaJsonValues *values, GError **error) RA_MUST_CHECK;
