/* Summary statistics of an array of finite values, and ways to combine standard deviations. */
#pragma once

#include <stddef.h>

/* NaN if `count` is 0. The mean of equal values is exactly that value. */
double ra_mean(const double *values, size_t count);

/* The sample standard deviation. NaN if `count` is less than 2. */
double ra_sd(const double *values, size_t count);

/* NaN if `count` is 0. */
double ra_median(const double *values, size_t count);

/* Sorts in ascending order, in place. Infinities are allowed here; NaN is not. */
void ra_sort(double *values, size_t count);

/* A standard deviation with its degrees of freedom. A df of 0 means that there is no estimate. */
typedef struct {
    double sigma;
    double df; /* INFINITY if sigma was assumed instead of measured */
} RaSpread;

/* The pooled estimate from two groups that have the same true variance. */
RaSpread ra_spread_pool(RaSpread left, RaSpread right);

/* The spread of a sum of two independent terms, with Welch-Satterthwaite degrees of freedom. */
RaSpread ra_spread_add(RaSpread left, RaSpread right);
