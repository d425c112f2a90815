#include "stats/paired.h"

#include "stats/sign_flip.h"

#include <glib.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>

/* These set the test's power, never its error rate. */
#define PEAK 0.8               /* the difference that counts most, in median differences */
#define NEIGHBOUR_WEIGHT 0.125 /* of a comparison with one value of a nearby pair */
#define BUSY_DISCOUNT 0.75     /* how much less the most disturbed pair counts than the cleanest */
enum { NEIGHBOURS = 2 };       /* pairs on each side */

/* Rises to a peak and falls back: a huge difference is interference, and says little. */
static double influence(double difference)
{
    return fabs(difference) < 1e100 ? difference / (1 + difference * difference) : 0;
}

static double typical_difference(const RaPairs *pairs, double shift, double *scratch)
{
    size_t count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        scratch[count] = fabs(pairs->second[i] - shift - pairs->first[i]);
        count += scratch[count] > 0;
    }
    return count > 0 ? gsl_stats_median(scratch, 1, count) : 1;
}

/* A value is held against its partner and, more lightly, against the pairs around it, which ran
 * under much the same conditions. So a disturbed partner does not waste the pair. */
static double compare(const RaPairs *pairs, size_t index, double shift, double per_unit)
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
        nearby += (influence((second - a) * per_unit) + influence((second - b) * per_unit)) -
                  (influence((first - a) * per_unit) + influence((first - b) * per_unit));
    }
    return influence((second - first) * per_unit) + NEIGHBOUR_WEIGHT * nearby;
}

/* A pair in which even the lower value is high ran while the machine was busy. */
static void discount_busy_pairs(const RaPairs *pairs, double shift, double *lower, double *scores)
{
    g_autofree size_t *order = g_new(size_t, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        lower[i] = fmin(pairs->first[i], pairs->second[i] - shift);
    gsl_sort_index(order, lower, 1, pairs->count);
    for (size_t start = 0, end = 0; start < pairs->count; start = end) {
        while (end < pairs->count && lower[order[end]] == lower[order[start]])
            end++;
        double rank = (double)(start + end) / 2 / (double)pairs->count; /* shared among ties */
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
    double per_unit = 1 / (PEAK * typical_difference(pairs, shift, scratch));
    for (size_t i = 0; i < pairs->count; i++)
        scores[i] = compare(pairs, i, shift, per_unit);
    discount_busy_pairs(pairs, shift, scratch, scores);
}

RaProbe ra_pairs_probe(const RaPairs *pairs, double shift, double alpha)
{
    g_autofree double *scores = g_new(double, pairs->count);
    ra_pairs_score(pairs, shift, scores);
    RaSignFlip test = ra_sign_flip(scores, pairs->count, alpha);
    return (RaProbe){shift, ra_sign_flip_z(scores, pairs->count), test.p_above, test.p_below,
                     test.critical};
}

typedef struct {
    const RaPairs *pairs;
    double target;
    double low;
    double high;
    double *scores;
} Equation;

/* The ends are taken on trust, so that a z which never reaches the target gives that end. */
static double distance_from_target(double shift, void *data)
{
    const Equation *equation = data;
    if (shift <= equation->low || shift >= equation->high)
        return shift <= equation->low ? 2 : -2;
    ra_pairs_score(equation->pairs, shift, equation->scores);
    return ra_sign_flip_z(equation->scores, equation->pairs->count) - equation->target;
}

/* The shift between `low` and `high` at which z, which falls as the shift grows, crosses `target`.
 */
static double solve(const RaPairs *pairs, double target, double low, double high, double precision)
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

RaShift ra_pairs_estimate(const RaPairs *pairs, const RaProbe *probe, double alpha)
{
    g_autofree double *differences = g_new(double, pairs->count);
    for (size_t i = 0; i < pairs->count; i++)
        differences[i] = pairs->second[i] - pairs->first[i];
    double least = gsl_stats_min(differences, 1, pairs->count);
    double most = gsl_stats_max(differences, 1, pairs->count);
    double middle = gsl_stats_median(differences, 1, pairs->count);
    double precision =
        typical_difference(pairs, middle, differences) / sqrt((double)pairs->count) / 100;

    double probed = CLAMP(probe->shift, least, most);
    RaShift shift = {.low = NAN, .high = NAN};
    shift.estimate = probe->z > 0 ? solve(pairs, 0, probed, most, precision)
                                  : solve(pairs, 0, least, probed, precision);
    if (isinf(probe->critical))
        return shift;
    shift.low = solve(pairs, probe->critical, least, shift.estimate, precision);
    shift.high =
        probe->p_below <= alpha
            ? solve(pairs, -probe->critical, shift.estimate, probed, precision)
            : solve(pairs, -probe->critical, fmax(shift.estimate, probed), most, precision);
    return shift;
}
