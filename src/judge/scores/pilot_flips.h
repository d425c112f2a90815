/* What pilot runs show about the noise of scores over items. */
#pragma once

#include "judge/core/verdict.h"

/* The score's flip rate and spread, over all the pilots. */
RaPilotNoise ra_score_noise_in_pilots(const RaAlignedQuantity *score);

/* Sets the noise found for each score that is held to its tolerance, and reports flip rates. */
void ra_study_flips(RaVerdict *verdict);
