/* Randomisation tests for paired data. If the order within each pair was random and nothing
 * changed, each pair's score is as likely to be negative as positive, whatever the noise. */
#pragma once

#include <stddef.h>

/* The standard deviation of the scores' sum under random signs. */
double ra_sign_flip_sd(const double *scores, size_t count);

/* The sum over that. 0 if all scores are zero. */
double ra_sign_flip_z(const double *scores, size_t count);

typedef struct {
    double p_above;  /* the chance of a sum at least as large */
    double p_below;  /* and at least as small */
    double critical; /* the least z whose p is at most alpha; INFINITY if there is none */
} RaSignFlip;

/* The exact distribution over all 2^count signs, for scores rounded to a fine grid. Past 2,048
 * scores, its normal limit. */
RaSignFlip ra_sign_flip(const double *scores, size_t count, double alpha);
