#pragma once

#include "judge/comparison.h"

/* Pairs two quantities' items by id. NULL if either has none. */
RaFlips *ra_flips_new(const RaQuantity *first, const RaQuantity *second);
void ra_flips_free(RaFlips *flips);

guint ra_flips_count(const RaFlips *flips);

/* Two-sided: for outcomes that are right or wrong, that of McNemar's exact test. */
double ra_flips_p(const RaFlips *flips);

/* Whether any of the row's items changed. */
bool ra_has_flips(const RaComparison *row);
