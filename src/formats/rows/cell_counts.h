/* Counts the cells of a column by type, which is the evidence for the column's role. */
#pragma once

#include "base/json/json.h"

/* Missing values are not counted. */
typedef struct {
    guint numbers;
    guint plain_numbers; /* numbers that are finite and have no unit */
    guint round_numbers; /* integers, or at most two significant digits, like most settings */
    guint powers_of_two;
    guint multiples_of_five;
    guint fractions;      /* finite numbers that are not integers */
    guint zeros_and_ones; /* also false and true */
    guint texts;
    guint texts_with_digit_first;
    guint timestamps;
    guint tables; /* lists of objects or of lists */
} RaCellCounts;

/* `cells` are the cJSON nodes under `key`. A list counts as its first element. */
RaCellCounts ra_count_cells(const char *key, const GPtrArray *cells);
