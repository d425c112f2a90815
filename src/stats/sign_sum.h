/* The distribution of a sum of values whose signs are tosses of a fair coin. It is the null
 * distribution of a sign-flip test, and of McNemar's exact test if all values are equal. */
#pragma once

#include <stddef.h>

typedef struct RaSignSum RaSignSum;

/* The distribution is exact for up to 2,000 equal values, and for fewer that are multiples of one
 * step. Up to 64 other values are rounded to a fine grid. Otherwise it is approximated by a normal
 * distribution. */
RaSignSum *ra_sign_sum_new(const double *values, size_t count);
void ra_sign_sum_free(RaSignSum *sum);

/* The probability that the sum is at least `x`. */
double ra_sign_sum_tail(const RaSignSum *sum, double x);

/* Element k of the result is the probability that, under random signs, the positive steps add up to
 * k. `total` is the sum of their magnitudes. The caller frees the array. */
double *ra_subset_sum_distribution(const long *steps, size_t count, long total);
