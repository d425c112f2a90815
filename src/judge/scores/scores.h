/* Judges the verdict's suites, once ra_gather_suites() has found them. */
#pragma once

#include "judge/core/verdict.h"

/* How many tests of scores share the verdict's error rate: one for each metric that may differ. */
guint ra_count_score_tests(const RaVerdict *verdict);

/* Sets the outcome of each suite and its members. `tested_count` is the number of all tests that
 * share the error rate, including those of the scores. */
void ra_judge_scores(RaVerdict *verdict, guint tested_count);

/* Makes the scores of noisy suites noisy. This comes after the checks of the evidence, which ask
 * more of a quantity that was expected to be deterministic. */
void ra_reclassify_scores(RaVerdict *verdict);
