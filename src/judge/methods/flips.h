#pragma once

#include "judge/core/quantity.h"

void ra_flips_free(RaFlips *flips);

/* Two-sided: for outcomes that are right or wrong, that of McNemar's exact test. */
double ra_flips_p(const RaFlips *flips);

/* Whether any of the row's items changed. */
bool ra_has_flips(const RaAlignedQuantity *row);
