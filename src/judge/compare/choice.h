/* Which systems are worth considering, which meet the requirements, and which of those is best. */
#pragma once

#include "judge/compare/comparison.h"

/* A system is off the frontier if another is at least as good in everything, and better in one. */
void ra_find_frontier(RaComparison *comparison);

/* Applies the input's requirements, `best` and `plot`. The quantities must be ranked. */
bool ra_choose_system(RaComparison *comparison, const RaCompareInput *input,
                      GError **error) RA_MUST_CHECK;
