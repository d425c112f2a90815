/* Tests and estimates the shift between two series of paired measurements.
 *
 * The pairs must be in the order in which they were measured. Interference from other work on the
 * machine must make a value higher, as it does for a time. */
#pragma once

#include <stddef.h>

typedef enum {
    RA_SCORE_PLAIN,  /* the raw differences: sensitive to rare, large changes */
    RA_SCORE_ROBUST, /* outliers are down-weighted: sensitive to the typical change */
} RaScoring;

typedef struct {
    const double *first;
    const double *second;
    size_t count; /* 1 or more */
    RaScoring scoring;
} RaPairs;

/* Writes a score for each pair, after subtracting `shift` from the second series. Swapping the two
 * values of a pair negates its score and changes no other score, as a sign-flip test requires. */
void ra_pairs_score(const RaPairs *pairs, double shift, double *scores);

/* The result of a sign-flip test of the hypothesis that the true shift equals `shift`. */
typedef struct {
    double shift;
    double z;        /* positive if the estimated shift is larger than `shift` */
    double p_above;  /* exact one-sided p-value: small if the true shift is larger */
    double p_below;  /* small if the true shift is smaller */
    double critical; /* the z whose one-sided p-value is alpha; INFINITY with too few pairs */
} RaShiftTest;

RaShiftTest ra_pairs_test_shift(const RaPairs *pairs, double shift, double alpha);

/* Each bound has one-sided confidence 1 - alpha, or is NaN if there are too few pairs. */
typedef struct {
    double estimate;
    double low;
    double high;
} RaShift;

/* Estimates the shift by inverting the test. The estimate and the bounds agree with `test`: each
 * lies on the side of test->shift that the test implies. */
RaShift ra_pairs_estimate(const RaPairs *pairs, const RaShiftTest *test, double alpha);
