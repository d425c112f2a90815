/* Splits a series of measurements into stretches of one level. docs/history.md gives the method.
 * The values are finite, and scaled so that a difference of 0.01 is about 1%. */
#pragma once

#include <glib.h>

/* A value further than this many sd from its level costs no more, so outliers make no steps. */
#define RA_MAX_DEVIATION 3.0

/* What a cut must save, in units of ln(count). */
#define RA_CUT_PENALTY 3.0

/* The t statistic that a step or a slope needs. */
#define RA_MIN_RATING 4.5

#define RA_MIN_NOISE 1e-6

/* The standard deviation from one value to the next, and at least RA_MIN_NOISE. Steps and outliers
 * hardly affect it. */
double ra_series_noise(const double *values, guint count);

/* The sd of the residuals of a fit with two parameters, raised for their autocorrelation so that it
 * gives the right standard errors. It is never 0. */
double ra_effective_sd(const double *residuals, guint count);

/* The index (guint) at which each stretch starts, followed by `count`. A series that is too short
 * to tell is one stretch. */
GArray *ra_find_steps(const double *values, guint count, double noise);

enum { RA_MIN_VALUES_FOR_STEPS = 10 };
