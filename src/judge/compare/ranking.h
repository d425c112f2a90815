#pragma once

#include "judge/compare/comparison.h"

/* Fills in the quantity's basis, and each system's interval, change and rank. */
void ra_rank_quantity(const RaComparison *comparison, RaComparedQuantity *quantity);
