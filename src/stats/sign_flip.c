#include "stats/sign_flip.h"

#include "stats/sign_sum.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_EXACT_COUNT = 2048 }; /* the exact test takes quadratic time */

static double largest_magnitude(const double *scores, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(scores[i]));
    return largest;
}

double ra_sign_flip_sd(const double *scores, size_t count)
{
    double largest = largest_magnitude(scores, count);
    double squares = 0;
    for (size_t i = 0; i < count && largest > 0; i++)
        squares += (scores[i] / largest) * (scores[i] / largest);
    return largest * sqrt(squares);
}

double ra_sign_flip_z(const double *scores, size_t count)
{
    double norm = ra_sign_flip_sd(scores, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += scores[i];
    return norm > 0 ? sum / norm : 0;
}

RaSignFlip ra_sign_flip(const double *scores, size_t count, double alpha)
{
    RaSignFlip result = {.p_above = 1, .p_below = 1, .critical = INFINITY};
    double mean_magnitude = 0;
    for (size_t i = 0; i < count; i++)
        mean_magnitude += fabs(scores[i]) / (double)count;
    if (!(mean_magnitude > 0 && isfinite(mean_magnitude)))
        return result;

    if (count > MAX_EXACT_COUNT) {
        double z = ra_sign_flip_z(scores, count);
        return (RaSignFlip){gsl_cdf_ugaussian_Q(z), gsl_cdf_ugaussian_P(z),
                            alpha > 0 ? gsl_cdf_ugaussian_Qinv(alpha) : INFINITY};
    }

    /* Round the scores to integer steps, to limit the work. Rounding treats both signs alike, so
     * the test stays exact. */
    double steps_in_mean = fmax(512 / (double)count, 4);
    g_autofree long *steps = g_new(long, count);
    long total = 0;
    long positive = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        steps[i] =
            lround(copysign(ceil(fabs(scores[i]) / mean_magnitude * steps_in_mean), scores[i]));
        total += labs(steps[i]);
        positive += MAX(steps[i], 0);
        squares += (double)steps[i] * (double)steps[i];
    }
    g_autofree double *probabilities = ra_subset_sum_distribution(steps, count, total);
    double tail = 0;
    for (long k = total; k >= 0; k--) {
        tail += probabilities[k];
        if (tail <= alpha && probabilities[k] > 0)
            result.critical = (double)(2 * k - total) / sqrt(squares);
        if (k == positive)
            result.p_above = fmin(tail, 1);
        if (k == total - positive) /* the distribution is symmetric */
            result.p_below = fmin(tail, 1);
    }
    return result;
}
