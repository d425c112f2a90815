/* Where a run's context lists the summary rows that were left out of its tables. */
#pragma once

/* The context key for the row with this label. The caller frees it. */
char *ra_summary_row_key(const char *label);
