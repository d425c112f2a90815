/* Matches the runs' quantities with each other, and looks up what the policy asks of each. */
#pragma once

#include "judge/core/verdict.h"

/* Fills the verdict's `quantities` and `ignored`. Reports policy rules that match nothing. */
void ra_align(RaVerdict *verdict);
