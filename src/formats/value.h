/* Parses one measured value as files write it: 5, "5", true, null, "n/a", "88.8%", "12.5 ± 0.3 ms",
 * "45/50", "1m 30s". */
#pragma once

#include "base/json/json.h"

typedef struct {
    double value;  /* NaN if it was not measured */
    double spread; /* the number after ±, or NaN */
    double passed; /* with `total`, the two sides of a fraction; or NaN */
    double total;
    bool is_outcome; /* 1 for a word such as "pass", and 0 for one such as "fail" */
    char unit[16];
} RaParsedValue;

/* Returns false for text that is not a value. `key` helps to distinguish a value such as "7 ms"
 * from a name such as "7B". */
bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *parsed);

/* Like ra_parsed_value_read(), for a member of an object, which cannot be the label of a row. So
 * "45/50", "12ms" and "pass" are values under any key. */
bool ra_parsed_value_read_member(const char *key, const cJSON *node, RaParsedValue *parsed);

/* Reads the outcome of a task, such as "pass" or "wrong". Returns false for any other value, and
 * for the status of a measurement, which is no result. */
bool ra_parsed_value_outcome(const char *key, const cJSON *node, bool *passed);

/* Reads "yes" or "no" in any case. Returns false if `node` is neither. */
bool ra_parsed_value_yes_or_no(const cJSON *node, bool *truth);

/* Whether `node` is a placeholder for a missing value: null, "n/a", "failed", "#DIV/0!". */
bool ra_parsed_value_is_missing(const cJSON *node);

/* Reads true or false, also as text in any case. Returns false if `node` is neither. */
bool ra_parsed_value_boolean(const cJSON *node, bool *truth);

/* Whether `node` is a date, or a count of seconds since 1970 under a key such as "time". */
bool ra_parsed_value_is_timestamp(const char *key, const cJSON *node);
