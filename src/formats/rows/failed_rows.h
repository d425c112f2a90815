/* Counts the rows of a table that failed, so that a policy can allow a share of them. */
#pragma once

#include "formats/rows/split_record.h"

/* `splits` is an array of RaSplitRecord. Fills in `failed` and `attempted` of their failures. Marks
 * a failed repeat as left out if its row has repeats that succeeded, because the short time of a
 * request that was refused would improve their mean. */
void ra_count_failed_rows(const RaColumnRoles *roles, GArray *splits);
