/* One measured value as a file writes it: 5, "5", true, null, "n/a", "88.8%", "12.5 ± 0.3 ms". */
#pragma once

#include "base/json/json.h"

typedef struct {
    double value;  /* NaN where it was not measured */
    double spread; /* after a ±, or NaN */
    char unit[16];
} RaParsedValue;

/* Fails on other text. `key` helps to tell "7 ms" from the name "7B". */
bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *figure);

/* Whether `node` stands in for a value that is not there: null, "n/a", "failed", "#DIV/0!". */
bool ra_parsed_value_is_missing(const cJSON *node);

/* Reads true and false, also as text in any case. */
bool ra_parsed_value_truth(const cJSON *node, bool *truth);

/* Whether `node` is a date, or a count of seconds since 1970 under a key such as "time". */
bool ra_parsed_value_is_timestamp(const char *key, const cJSON *node);
