/* Removes the summary rows that people add to a benchmark's CSV file in a spreadsheet. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

typedef struct {
    const char *label;    /* the column with the row's name */
    const char *value;    /* the column with the measured value */
    const char *required; /* a column that the benchmark fills in every row that has a value */
} RaTotalsColumns;

/* Removes rows labelled "Total", "Average" and so on. A real benchmark can have such a name, so the
 * row must also lack the required column, or have a value that is the sum, mean, minimum or maximum
 * of the rows above it. */
void ra_remove_total_rows(RaRun *run, cJSON *rows, RaTotalsColumns columns);
