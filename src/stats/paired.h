/* The shift between two series of paired values, in the order in which they were measured. Higher
 * values are the ones that interference produces, as with times. */
#pragma once

#include <stddef.h>

typedef enum {
    RA_SCORE_PLAIN,  /* the differences themselves, which see rare large ones */
    RA_SCORE_ROBUST, /* which see the typical one through outliers */
} RaScoring;

typedef struct {
    const double *first;
    const double *second;
    size_t count; /* 1 or more */
    RaScoring scoring;
} RaPairs;

/* Scores each pair, after taking `shift` off the second series. Swapping the two values of a pair
 * negates its score and changes no other, which is what a sign-flip test needs. */
void ra_pairs_score(const RaPairs *pairs, double shift, double *scores);

/* How the data stand to one supposed shift. */
typedef struct {
    double shift;
    double z;        /* above zero if the estimate is beyond that shift */
    double p_above;  /* one-sided and exact: small if the true shift is larger */
    double p_below;  /* small if it is smaller */
    double critical; /* the z for a one-sided p of alpha, or INFINITY with too few pairs */
} RaProbe;

RaProbe ra_pairs_probe(const RaPairs *pairs, double shift, double alpha);

typedef struct {
    double estimate;
    double low; /* each bound holds with chance 1 - alpha; NaN with too few pairs */
    double high;
} RaShift;

/* Inverts the test. The result agrees with `probe` about which side of its shift each figure is. */
RaShift ra_pairs_estimate(const RaPairs *pairs, const RaProbe *probe, double alpha);
