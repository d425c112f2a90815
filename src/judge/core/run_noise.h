/* Chooses the best available estimate of each quantity's noise between runs. */
#pragma once

#include "judge/core/verdict.h"

/* The noise that a test should allow for: from the pilots, or else assumed. It has no source if
 * there are enough runs to estimate it from. A delta's or ratio's arms must be tested first. */
RaNoise ra_noise_to_allow(const RaVerdict *verdict, const RaAlignedQuantity *quantity);

/* Sets `family` and test.noise_found for the noisy quantities. Two runs show little about one
 * quantity's noise, so the quantities of one family pool their estimates. A family is the same
 * measurement on different models and arms. */
void ra_estimate_noise(RaVerdict *verdict);

/* Sets test.sample_size for the quantities that have test.noise_found. */
void ra_estimate_sample_sizes(RaVerdict *verdict);
