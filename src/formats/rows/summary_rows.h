/* Finds the rows such as "Total" or "Average" that only repeat what the other rows say. A real
 * benchmark can have such a name, so the numbers decide. */
#pragma once

#include "formats/rows/columns.h"
#include "record/run.h"

/* A new array of pointers to those RaLocatedValue of `records` that are not summaries. */
GPtrArray *ra_rows_without_summaries(RaRun *run, const RaColumnRoles *roles, const GArray *records);

/* Whether a cell is one word such as "Total". */
bool ra_cell_is_summary_label(const cJSON *cell);

/* Lists a summary row that was left out, in the run's context and in a note. `column` is the one
 * with the label, or NULL if --key does not apply to the file. */
void ra_run_list_summary_row(RaRun *run, const char *label, const char *column);
