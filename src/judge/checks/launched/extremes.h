/* Judges the values that a record from `reproaudit run` has outside its rounds: those of warm-up
 * launches, and single repeats within a launch. See record/extremes.h. */
#pragma once

#include "judge/core/verdict.h"

/* The policy's hard bounds apply to the runs from `first_bounded_run` on. */
void ra_check_extremes(RaVerdict *verdict, guint first_bounded_run);
