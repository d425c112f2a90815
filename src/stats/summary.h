/* Descriptions of one array of finite values. */
#pragma once

#include <stddef.h>

/* Equal values give exactly that value. NaN for none. */
double ra_mean(const double *values, size_t count);

/* With count - 1 degrees of freedom. NaN for fewer than two. */
double ra_sd(const double *values, size_t count);

/* NaN for none. */
double ra_median(const double *values, size_t count);

/* Sorts in ascending order, in place. Infinities are allowed here; NaN is not. */
void ra_sort(double *values, size_t count);

/* A standard deviation and how well it is known. The zero value is "no estimate". */
typedef struct {
    double sigma;
    double df; /* INFINITY for a figure that was assumed */
} RaSpread;

/* The spread of two groups that share one true variance. */
RaSpread ra_spread_pool(RaSpread left, RaSpread right);

/* The spread of a sum of two independent terms, with Welch-Satterthwaite degrees of freedom. */
RaSpread ra_spread_add(RaSpread left, RaSpread right);
