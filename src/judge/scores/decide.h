/* Tests the suites of one metric between two runs, and decides each. docs/scores.md has the rules.
 */
#pragma once

#include "judge/scores/part_result.h"

/* Sets the results of the suites and their members. A suite that was judged before, between two
 * other runs, keeps the worse result. */
void ra_decide_suites(const RaVerdict *verdict, const GPtrArray *suites, RaRunPair runs,
                      const RaScoreRules *rules);
