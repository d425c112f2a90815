#include "stats/sign_sum.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    MAX_WORK = 4000000, /* the number of values times the number of steps in their sum */
    MAX_DIVISOR = 64,   /* a common step is at least this fraction of the smallest value */
    MAX_ROUNDED_COUNT = 64,
    GRID_STEPS = 8192, /* in the sum of rounded values */
};
#define STEP_ROUNDING 1e-6

struct RaSignSum {
    double step;   /* 0 if the values have no common step and were not rounded to one */
    double slack;  /* the most by which rounding can have changed a sum */
    double sd;     /* for the normal approximation */
    long total;    /* the steps in the largest sum */
    double *tails; /* tails[k] is P(the positive steps add up to k or more); or NULL */
};

double *ra_subset_sum_distribution(const long *steps, size_t count, long total)
{
    double *probabilities = g_new0(double, (size_t)total + 1);
    probabilities[0] = 1;
    long max_sum = 0;
    for (size_t i = 0; i < count; i++) {
        long step = labs(steps[i]);
        max_sum += step;
        for (long k = max_sum; k >= step; k--)
            probabilities[k] = (probabilities[k] + probabilities[k - step]) / 2;
        for (long k = 0; k < step; k++)
            probabilities[k] /= 2;
    }
    return probabilities;
}

static bool are_multiples(const double *values, size_t count, double step)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(remainder(values[i], step)) <= STEP_ROUNDING * step))
            return false;
    return true;
}

/* The largest step of which all the values are multiples, or 0. */
static double common_step(const double *values, size_t count)
{
    double smallest = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            smallest = fmin(smallest, fabs(values[i]));
    for (int divisor = 1; divisor <= MAX_DIVISOR; divisor++)
        if (are_multiples(values, count, smallest / divisor))
            return smallest / divisor;
    return 0;
}

static void convolve(RaSignSum *sum, const double *values, size_t count)
{
    g_autofree long *steps = g_new(long, count);
    for (size_t i = 0; i < count; i++) {
        steps[i] = lround(fabs(values[i]) / sum->step);
        sum->total += steps[i];
        sum->slack += fabs(fabs(values[i]) - (double)steps[i] * sum->step);
    }
    sum->tails = ra_subset_sum_distribution(steps, count, sum->total);
    for (long k = sum->total; k > 0; k--)
        sum->tails[k - 1] += sum->tails[k];
}

RaSignSum *ra_sign_sum_new(const double *values, size_t count)
{
    RaSignSum *sum = g_new0(RaSignSum, 1);
    double magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        magnitude += fabs(values[i]);
        sum->sd = hypot(sum->sd, values[i]);
    }
    if (!isnormal(magnitude / GRID_STEPS))
        return sum;
    sum->step = common_step(values, count);
    bool is_exact = sum->step > 0 && magnitude / sum->step * (double)count <= MAX_WORK;
    if (!is_exact && count <= MAX_ROUNDED_COUNT)
        sum->step = magnitude / GRID_STEPS;
    if (is_exact || count <= MAX_ROUNDED_COUNT)
        convolve(sum, values, count);
    return sum;
}

void ra_sign_sum_free(RaSignSum *sum)
{
    g_free(sum->tails);
    g_free(sum);
}

double ra_sign_sum_tail(const RaSignSum *sum, double x)
{
    if (sum->sd == 0)
        return x <= 0;
    if (!sum->tails) /* sums lie two steps apart, so the continuity correction is one step */
        return gsl_cdf_ugaussian_Q((x - sum->step) / sum->sd);
    double steps = (x - sum->slack) / sum->step;
    double positive = ceil((steps + (double)sum->total) / 2 - STEP_ROUNDING);
    if (!(positive > 0))
        return 1;
    return positive > (double)sum->total ? 0 : fmin(sum->tails[(long)positive], 1);
}
