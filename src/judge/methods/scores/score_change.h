/* How a score over items changed between two runs, and how far chance could have moved it.
 * docs/scores.md gives the method.
 *
 * A unit is an item, or a cluster of items that change together. Sums run over items, so 13 more
 * right answers are a `sum` of 13, whatever the number of items. */
#pragma once

#include "judge/methods/samples.h"
#include "stats/sign_sum.h"

typedef struct {
    double items;
    double sum;  /* of the later outcomes minus the earlier */
    double step; /* the least that one answer is seen to change the sum by; 0 if unknown */

    /* From the items that are paired. `d` is a unit's difference and `m` its number of items. */
    GArray *differences; /* each d that is not zero, or NULL */
    double units;
    double paired_items;
    double paired_sum;
    double sum_dd;
    double sum_dm;
    double sum_mm;
    double answers;           /* in the earlier run */
    double sampling_variance; /* the part of the sum's variance that more answers would reduce */

    /* From the scores of which only totals are known. Both are variances of the sum. */
    double expected_variance; /* between unchanged runs */
    double largest_variance;  /* however many items flip */

    RaSignSum *by_chance; /* private: built when first needed */
} RaScoreChange;

void ra_score_change_clear(RaScoreChange *change);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaScoreChange, ra_score_change_clear)

void ra_score_change_add_unit(RaScoreChange *change, double difference, double items);

/* Pools `from` into `change`, with its outcomes multiplied by `scale`. */
void ra_score_change_add(RaScoreChange *change, const RaScoreChange *from, double scale);

/* Pools `from` into `change`, with each of its items counting `weight` times. */
void ra_score_change_add_weighted(RaScoreChange *change, const RaScoreChange *from, double weight);

/* The variance of the sum between unchanged runs. */
double ra_score_change_null_variance(const RaScoreChange *change);

/* The probability that chance alone moves the sum by `distance` or more in a given direction. */
double ra_score_change_tail(RaScoreChange *change, double distance);

/* The two-sided p of the sum. For single items that are right or wrong, it is McNemar's. */
double ra_score_change_p(RaScoreChange *change);

/* The standard error of the change in the mean outcome. NaN with only one unit. */
double ra_score_change_error(const RaScoreChange *change);

/* A two-sided interval for the change in the mean outcome. */
RaInterval ra_score_change_interval(const RaScoreChange *change, double confidence);
