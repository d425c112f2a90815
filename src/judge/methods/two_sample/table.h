/* Chooses among the two-sample tests. */
#pragma once

#include "judge/methods/two_sample/test.h"

/* The first test in the table that applies. One always does. */
const RaTwoSampleTest *ra_choose_test(const RaTwoSamples *samples, const RaTestSettings *settings);
