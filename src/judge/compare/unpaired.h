/* The noise of results that cannot be paired: what each states about itself, or else what is usual
 * for its kind. */
#pragma once

#include "judge/compare/paired.h"

/* The weakest basis among the systems that have a value. */
RaRankBasis ra_unpaired_basis(const RaComparedQuantity *quantity, guint system_count);

/* A 95% interval for the value from what the system recorded, or NaN. */
RaInterval ra_stated_interval(const RaComparedQuantity *quantity, guint system);

/* Uses the quantity's `basis` and its results' intervals. */
RaPairResult ra_test_unpaired(const RaComparedQuantity *quantity, guint first, guint second);
