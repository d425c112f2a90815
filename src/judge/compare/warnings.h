#pragma once

#include "judge/compare/comparison.h"

/* Replaces the findings that aligning the runs left with those that matter for a comparison:
 * failures, other workloads or hardware, missing values, and noise that is only assumed.
 * `other_items` has the names of the quantities whose items are not the same in all systems. */
void ra_add_comparison_warnings(RaComparison *comparison, const GPtrArray *other_items);
