#include "stats/paired.h"

#include "stats/sign_flip.h"

#include <glib.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>

/* These constants affect the test's power, but not its false positive rate. */
#define PEAK 0.8               /* the highest-scoring difference, as a multiple of the median */
#define NEIGHBOUR_WEIGHT 0.125 /* the weight of each value of a nearby pair */
#define BUSY_DISCOUNT 0.75     /* the fraction of its weight that the slowest pair loses */
enum { NEIGHBOURS = 2 };       /* nearby pairs, on each side */

/* A redescending influence function: it peaks at 1 and then falls towards 0, because a huge
 * difference is probably interference. */
static double influence(double difference)
{
    return fabs(difference) < 1e100 ? difference / (1 + difference * difference) : 0;
}

/* The median size of the non-zero differences, or 1 if all are zero. */
static double median_difference(const RaPairs *pairs, double shift, double *scratch)
{
    size_t count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        scratch[count] = fabs(pairs->second[i] - shift - pairs->first[i]);
        count += scratch[count] > 0;
    }
    return count > 0 ? gsl_stats_median(scratch, 1, count) : 1;
}

/* Compares each value of a pair with the other value and, with less weight, with the nearby pairs,
 * which ran under similar conditions. The pair is then useful even if one value was disturbed. */
static double robust_score(const RaPairs *pairs, size_t index, double shift, double inverse_scale)
{
    double first = pairs->first[index];
    double second = pairs->second[index] - shift;
    double nearby = 0;
    size_t end = MIN(index + NEIGHBOURS + 1, pairs->count);
    for (size_t i = index - MIN(index, NEIGHBOURS); i < end; i++) {
        if (i == index)
            continue;
        double a = pairs->first[i];
        double b = pairs->second[i] - shift;
        nearby +=
            (influence((second - a) * inverse_scale) + influence((second - b) * inverse_scale)) -
            (influence((first - a) * inverse_scale) + influence((first - b) * inverse_scale));
    }
    return influence((second - first) * inverse_scale) + NEIGHBOUR_WEIGHT * nearby;
}

/* Down-weights each pair by the rank of its lower value. If even the lower value is high, the pair
 * ran while the machine was busy. */
static void discount_busy_pairs(const RaPairs *pairs, double shift, double *lower, double *scores)
{
    g_autofree size_t *order = g_new(size_t, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        lower[i] = fmin(pairs->first[i], pairs->second[i] - shift);
    gsl_sort_index(order, lower, 1, pairs->count);
    for (size_t start = 0, end = 0; start < pairs->count; start = end) {
        while (end < pairs->count && lower[order[end]] == lower[order[start]])
            end++;
        /* Ties get their mean rank. */
        double rank = (double)(start + end) / 2 / (double)pairs->count;
        for (size_t i = start; i < end; i++)
            scores[order[i]] *= 1 - BUSY_DISCOUNT * rank;
    }
}

void ra_pairs_score(const RaPairs *pairs, double shift, double *scores)
{
    g_assert(isfinite(shift));
    if (pairs->scoring == RA_SCORE_PLAIN) {
        for (size_t i = 0; i < pairs->count; i++)
            scores[i] = pairs->second[i] - shift - pairs->first[i];
        return;
    }
    g_autofree double *scratch = g_new(double, pairs->count);
    double inverse_scale = 1 / (PEAK * median_difference(pairs, shift, scratch));
    for (size_t i = 0; i < pairs->count; i++)
        scores[i] = robust_score(pairs, i, shift, inverse_scale);
    discount_busy_pairs(pairs, shift, scratch, scores);
}

RaShiftTest ra_pairs_test_shift(const RaPairs *pairs, double shift, double alpha)
{
    g_autofree double *scores = g_new(double, pairs->count);
    ra_pairs_score(pairs, shift, scores);
    RaSignFlip flips = ra_sign_flip(scores, pairs->count, alpha);
    return (RaShiftTest){shift, ra_sign_flip_z(scores, pairs->count), flips.p_above, flips.p_below,
                         flips.critical};
}

/* The equation z(shift) = target, for a shift between `low` and `high`. */
typedef struct {
    const RaPairs *pairs;
    double target;
    double low;
    double high;
    double *scores; /* scratch space */
} Equation;

/* Returns fixed values of opposite sign at the two ends, so that a root is always bracketed. If z
 * never reaches the target, the solver converges to an end. */
static double distance_from_target(double shift, void *data)
{
    const Equation *equation = data;
    if (shift <= equation->low || shift >= equation->high)
        return shift <= equation->low ? 2 : -2;
    ra_pairs_score(equation->pairs, shift, equation->scores);
    return ra_sign_flip_z(equation->scores, equation->pairs->count) - equation->target;
}

/* Finds the shift between `low` and `high` at which z, a falling function, equals `target`. */
static double solve_for_shift(const RaPairs *pairs, double target, double low, double high,
                              double precision)
{
    if (!(low < high))
        return low;
    g_autofree double *scores = g_new(double, pairs->count);
    Equation equation = {pairs, target, low, high, scores};
    gsl_function function = {distance_from_target, &equation};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    bool ok = gsl_root_fsolver_set(solver, &function, low, high) == 0;
    for (int step = 0; ok && step < 40 && solver->x_upper - solver->x_lower > precision; step++)
        ok = gsl_root_fsolver_iterate(solver) == 0;
    double root = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);
    return root;
}

RaShift ra_pairs_estimate(const RaPairs *pairs, const RaShiftTest *test, double alpha)
{
    g_autofree double *differences = g_new(double, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        differences[i] = pairs->second[i] - pairs->first[i];
    double min = gsl_stats_min(differences, 1, pairs->count);
    double max = gsl_stats_max(differences, 1, pairs->count);
    double median_shift = gsl_stats_median(differences, 1, pairs->count);
    double precision =
        median_difference(pairs, median_shift, differences) / sqrt((double)pairs->count) / 100;

    double tested_shift = CLAMP(test->shift, min, max);
    RaShift shift = {.low = NAN, .high = NAN};
    shift.estimate = test->z > 0 ? solve_for_shift(pairs, 0, tested_shift, max, precision)
                                 : solve_for_shift(pairs, 0, min, tested_shift, precision);
    if (isinf(test->critical))
        return shift;
    shift.low = solve_for_shift(pairs, test->critical, min, shift.estimate, precision);
    shift.high =
        test->p_below <= alpha
            ? solve_for_shift(pairs, -test->critical, shift.estimate, tested_shift, precision)
            : solve_for_shift(pairs, -test->critical, fmax(shift.estimate, tested_shift), max,
                              precision);
    return shift;
}
