/* JSON values as BFCL's checker, which is Python, sees them: 5 and 5.0 are equal, but of two types.
 */
#pragma once

#include "base/json/json.h"

typedef enum {
    RA_TYPE_NONE, /* there is no value */
    RA_TYPE_NULL,
    RA_TYPE_BOOLEAN,
    RA_TYPE_INTEGER,
    RA_TYPE_FLOAT,
    RA_TYPE_STRING,
    RA_TYPE_LIST,
    RA_TYPE_OBJECT,
} RaType;

/* Parses UTF-8 `text` if Python would, and gives NULL otherwise. Numbers become raw nodes that keep
 * their spelling. Of two equal keys the last counts. What C text cannot hold becomes U+FFFD. */
cJSON *ra_value_parse(const char *text);

/* These take what ra_value_parse() gave, or NULL. */
RaType ra_value_type(const cJSON *value);
bool ra_values_equal(const cJSON *left, const cJSON *right);

/* The type that a function's schema states, in BFCL's words or JSON Schema's; or RA_TYPE_NONE. */
RaType ra_schema_type(const cJSON *schema);

/* JSON Schema's word for it. */
const char *ra_type_word(RaType type);
