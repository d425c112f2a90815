/* The rows that people add under a producer's table in a spreadsheet. */
#pragma once

#include "base/json/json.h"

typedef struct {
    const char *label;
    const char *figure;
    const char *always; /* a column that the producer fills in each row that has a figure */
} RaTotalsColumns;

/* Removes the rows labelled "Total", "Average" and the like. A benchmark may have such a name too,
 * so the row must also lack a column, or hold a figure that follows from the rows above it. */
void ra_totals_remove(cJSON *rows, RaTotalsColumns columns);
