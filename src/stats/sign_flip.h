/* The sign-flip test, a randomisation test for paired data. If the order within each pair was
 * random and nothing changed, each pair's score is as likely to be negative as positive, whatever
 * the distribution of the noise. */
#pragma once

#include <stddef.h>

/* The standard deviation of the scores' sum under random signs. */
double ra_sign_flip_sd(const double *scores, size_t count);

/* The sum of the scores divided by ra_sign_flip_sd(), or 0 if all scores are zero. */
double ra_sign_flip_z(const double *scores, size_t count);

typedef struct {
    double p_above;  /* the probability of a sum at least as large as the observed sum */
    double p_below;  /* the probability of a sum at least as small */
    double critical; /* the smallest z whose p-value is at most alpha; INFINITY if there is none */
} RaSignFlip;

/* Uses the exact distribution over all 2^count patterns of signs, with the scores rounded to a fine
 * grid. With more than 2,048 scores, uses the normal approximation. */
RaSignFlip ra_sign_flip(const double *scores, size_t count, double alpha);
