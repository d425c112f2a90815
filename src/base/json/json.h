/* Reading JSON. This wrapper owns cJSON's quirks: it accepts bare NaN and Infinity, and refuses
 * what cJSON would silently get wrong (duplicate keys, trailing text, \u0000). */
#pragma once

#include "base/error.h"

#include <cJSON.h>

#define RA_MAX_JSON_DEPTH 100

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses exactly one value. `first_line` is the line of the file on which `text` starts. Bare
 * non-finite words become strings, which ra_json_number() reads. */
cJSON *ra_json_parse(const char *text, guint first_line, GError **error) RA_MUST_CHECK;

/* A member by its exact key, or NULL, also when `object` is no object. Takes linear time. */
const cJSON *ra_json_get(const cJSON *object, const char *key);

/* A member that is a string, or NULL. */
const char *ra_json_get_string(const cJSON *object, const char *key);

/* A member that is a number, or NaN. */
double ra_json_get_number(const cJSON *object, const char *key);

/* Reads a number, or a string that holds only a number. */
bool ra_json_number(const cJSON *node, double *value);

/* Reads a string that must be one of `words`, and gives its index. */
bool ra_json_choice(const cJSON *node, const char *const *words, int *index,
                    GError **error) RA_MUST_CHECK;

/* Fails with "expected WHAT, found a list" and the like. */
bool ra_json_expected(const cJSON *found, const char *what, GError **error);

/* The members of an object in order of their keys. The array borrows the nodes. */
GPtrArray *ra_json_sorted_members(const cJSON *object);
