/* Tests whether a noisy quantity's values in two or more runs differ by more than noise explains.
 */
#pragma once

#include "judge/methods/result.h"

typedef struct {
    bool is_interleaved; /* paired rounds then give the noise, if there are two or more */

    /* The noise between runs otherwise. With no source, it is estimated from the runs, of which
     * there must then be RA_ENOUGH_RUNS. */
    RaNoise run_noise;

    /* The question is about these runs as they were, including any drift between them. Their
     * rounds can then give the interval even if they were not interleaved. */
    bool includes_drift;

    double p_correction; /* the two-sided p is multiplied by this */
} RaShiftOptions;

/* Sets the result's p, interval, is_established and noise_allowed. */
void ra_test_shift(const RaSampleSet *samples, const RaShiftOptions *options, RaTestResult *result);
