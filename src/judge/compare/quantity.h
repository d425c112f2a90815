#pragma once

#include "judge/compare/comparison.h"

/* A quantity with no results yet. `name` must outlive it. */
RaComparedQuantity *ra_compared_new(const char *name, RaQuantityInfo info, guint system_count);
void ra_compared_free(RaComparedQuantity *quantity);

/* Whether the evidence puts one of the two systems ahead of the other. */
bool ra_are_told_apart(const RaComparedQuantity *quantity, guint first, guint second);

/* Whether `value` is better than `other`. False if either is NaN, or the direction is unknown. */
bool ra_is_better(const RaComparedQuantity *quantity, double value, double other);
