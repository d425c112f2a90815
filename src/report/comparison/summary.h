/* The sentences at the top of every report of a comparison. */
#pragma once

#include "judge/compare/comparison.h"

/* The recommendation and its reason, or what stands in its way. NULL if none was asked for and
 * the systems could be compared. The caller frees it. */
char *ra_comparison_reason(const RaComparison *comparison);
