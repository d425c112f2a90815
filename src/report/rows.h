/* How reports order the rows of a verdict and word their changes. The verdict owns the text. */
#pragma once

#include "judge/core/verdict.h"

/* Rows that block come first, then improvements, then advisory rows that did not pass, each with
 * the largest change first. The rest stay in order of name. The caller frees the array. */
GPtrArray *ra_rows_by_urgency(const RaVerdict *verdict);

/* Whether the row is one of those that come before the rest. */
bool ra_row_matters(const RaAlignedQuantity *row);

/* The later value less the earlier, as a share of the scale, or a gate's estimate; or NaN. */
double ra_row_change(const RaAlignedQuantity *row);

/* "capability_gap (advisory)" */
const char *ra_row_outcome(const RaVerdict *verdict, const RaAlignedQuantity *row);

/* "-1.20% to +3.05%", or "" where it has none. */
const char *ra_row_interval(const RaVerdict *verdict, const RaAlignedQuantity *row);

/* "0.012", or "" where it has none. */
const char *ra_row_p(const RaVerdict *verdict, const RaAlignedQuantity *row);

/* "+3.05%", or "n/a". */
const char *ra_signed_percent(const RaVerdict *verdict, double share);

/* The change as a percentage that is zero only if the values are equal, or why there is none. */
const char *ra_row_difference(const RaVerdict *verdict, const RaAlignedQuantity *row);
