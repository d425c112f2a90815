/* Chooses the scores that are judged over their items, and gathers them into suites. */
#pragma once

#include "judge/core/verdict.h"

/* Fills in the verdict's suites, and sets the `suite` of each member. The items must be paired,
 * and it must be known which quantities are advisory and whether the runs were interleaved. */
void ra_gather_suites(RaVerdict *verdict);

/* A text that is equal for scores that can be pooled: they have one metric, direction and
 * tolerance, and all or none are advisory. The caller frees it. */
char *ra_judging_key(const RaAlignedQuantity *score, const RaCriteria *tolerance);
