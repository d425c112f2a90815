#include "stats/proportions.h"

#include "stats/distribution.h"
#include "stats/sign_flip.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static double fair_coin_at_most(unsigned heads, unsigned tosses)
{
    return gsl_cdf_binomial_P(heads, 0.5, tosses);
}

RaProportionTest ra_test_paired_proportions(unsigned lost, unsigned gained, unsigned count)
{
    /* Agresti and Min (2005): a Wald interval after adding a half to each of the four cells. */
    double total = count + 2.0;
    double centre = ((double)gained - lost) / total;
    double variance = ((lost + gained + 1.0) / total - centre * centre) / total;
    double half_width = ra_t_critical(0.05, INFINITY) * sqrt(variance);
    return (RaProportionTest){
        .difference = ((double)gained - lost) / count,
        .low = fmax(centre - half_width, -1),
        .high = fmin(centre + half_width, 1),
        .p_lower = fair_coin_at_most(gained, lost + gained),
        .p_higher = fair_coin_at_most(lost, lost + gained),
    };
}

RaProportionTest ra_test_paired_outcomes(const double *differences, unsigned changed,
                                         unsigned count)
{
    double mean = 0;
    for (unsigned i = 0; i < changed; i++)
        mean += differences[i] / count;
    double squares = (count - changed) * mean * mean;
    for (unsigned i = 0; i < changed; i++)
        squares += (differences[i] - mean) * (differences[i] - mean);
    double half_width = ra_t_critical(0.05, count - 1.0) * sqrt(squares / (count - 1.0) / count);
    RaSignFlip test = ra_sign_flip(differences, changed, 0);
    return (RaProportionTest){mean, mean - half_width, mean + half_width, test.p_below,
                              test.p_above};
}

/* The distance from a proportion to its upper (`side` 1) or lower (`side` -1) Wilson bound. */
static double wilson_distance(double proportion, double count, double side)
{
    double z = ra_t_critical(0.05, INFINITY);
    double spread = z * sqrt(proportion * (1 - proportion) / count + z * z / (4 * count * count));
    return fabs((proportion + z * z / (2 * count) + side * spread) / (1 + z * z / count) -
                proportion);
}

RaProportionTest ra_test_proportions(unsigned first_passed, unsigned second_passed, unsigned count)
{
    double first = (double)first_passed / count;
    double second = (double)second_passed / count;
    double difference = second - first;
    unsigned passed = first_passed + second_passed;
    return (RaProportionTest){
        .difference = difference,
        .low = difference -
               hypot(wilson_distance(second, count, -1), wilson_distance(first, count, 1)),
        .high = difference +
                hypot(wilson_distance(second, count, 1), wilson_distance(first, count, -1)),
        .p_lower = gsl_cdf_hypergeometric_P(second_passed, count, count, passed),
        .p_higher = gsl_cdf_hypergeometric_P(first_passed, count, count, passed),
    };
}
