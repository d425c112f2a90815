/* Checks the comparison.json that another version published. */
#pragma once

#include "judge/compare/comparison.h"

/* Checks the baseline, the choice, which systems meet the requirements, and every value. Each
 * difference becomes a line "file: place: cause" in `mismatches`. */
void ra_check_published_comparison(const RaComparison *comparison, const char *json,
                                   GPtrArray *mismatches);
