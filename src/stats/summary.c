#include "stats/summary.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

double ra_mean(const double *values, size_t count)
{
    return count > 0 ? gsl_stats_mean(values, 1, count) : NAN;
}

double ra_sd(const double *values, size_t count)
{
    return count > 1 ? gsl_stats_sd(values, 1, count) : NAN;
}

double ra_median(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    g_autofree double *scratch = g_memdup2(values, count * sizeof *values);
    return gsl_stats_median(scratch, 1, count);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Not gsl_sort(): that is a heapsort, and takes about twice as long on millions of values. */
void ra_sort(double *values, size_t count)
{
    if (count > 0)
        qsort(values, count, sizeof *values, compare_doubles);
}

RaSpread ra_spread_pool(RaSpread left, RaSpread right)
{
    if (left.df <= 0 || right.df <= 0)
        return left.df > 0 ? left : right;
    double df = left.df + right.df;
    return (RaSpread){hypot(left.sigma * sqrt(left.df / df), right.sigma * sqrt(right.df / df)),
                      df};
}

RaSpread ra_spread_add(RaSpread left, RaSpread right)
{
    if (left.df <= 0 || right.df <= 0)
        return (RaSpread){0};
    double sigma = hypot(left.sigma, right.sigma);
    if (sigma == 0)
        return (RaSpread){0, fmin(left.df, right.df)};
    double weight = pow(left.sigma / sigma, 4) / left.df + pow(right.sigma / sigma, 4) / right.df;
    return (RaSpread){sigma, weight > 0 ? 1 / weight : INFINITY};
}
