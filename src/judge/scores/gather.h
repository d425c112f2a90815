/* Chooses the scores that are judged over their items, and gathers them into suites. */
#pragma once

#include "judge/core/verdict.h"

/* Fills in the verdict's suites, and sets the `suite` of each member. The items must be paired,
 * and it must be known which quantities are advisory and whether the runs were interleaved. */
void ra_gather_suites(RaVerdict *verdict);

/* The score's metric, which is the last part of its name. */
const char *ra_score_metric(const RaAlignedQuantity *score);
