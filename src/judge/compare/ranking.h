#pragma once

#include "judge/compare/comparison.h"

/* Fills in the quantity's basis, and each system's interval, change and rank. Returns false if the
 * systems were paired but do not all have the same items. */
bool ra_rank_quantity(const RaComparison *comparison, RaComparedQuantity *quantity);
