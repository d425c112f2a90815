/* Parses one measured value as files write it: 5, "5", true, null, "n/a", "88.8%", "12.5 ± 0.3 ms".
 */
#pragma once

#include "base/json/json.h"

typedef struct {
    double value;  /* NaN if it was not measured */
    double spread; /* the number after ±, or NaN */
    char unit[16];
} RaParsedValue;

/* Returns false for text that is not a value. `key` helps to distinguish a value such as "7 ms"
 * from a name such as "7B". */
bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *parsed);

/* Whether `node` is a placeholder for a missing value: null, "n/a", "failed", "#DIV/0!". */
bool ra_parsed_value_is_missing(const cJSON *node);

/* Reads true or false, also as text in any case. Returns false if `node` is neither. */
bool ra_parsed_value_boolean(const cJSON *node, bool *truth);

/* Whether `node` is a date, or a count of seconds since 1970 under a key such as "time". */
bool ra_parsed_value_is_timestamp(const char *key, const cJSON *node);
