/* Finds the columns that say what a result means: its direction, or whether an item passed. */
#pragma once

#include "formats/rows/columns.h"

/* Refines the roles of the columns of `records`, and sets their `info` and `roles->value`. */
void ra_columns_find_meanings(RaColumnRoles *roles, const GArray *records);

/* The direction that a cell states, or RA_BETTER_UNKNOWN. */
RaBetter ra_cell_direction(const RaInputColumn *column, const cJSON *cell);

/* Whether a cell of an RA_COLUMN_PASS_FAIL says that the item passed. */
bool ra_cell_says_passed(const cJSON *cell);
