/* Estimates of a row's noise, each on the row's axis: see ra_aligned_position(). */
#pragma once

#include "judge/core/verdict.h"

/* The chance of a false alarm, over all quantities together. */
#define RA_SIGNIFICANCE 0.01

/* How many standard errors past its threshold a change must lie to be caught four times in five. */
#define RA_POWER_MARGIN 0.84

/* From this many runs, a quantity's own values give its noise. */
#define RA_ENOUGH_RUNS 5

/* Between the launches of a run, pooled over the runs. */
RaSpread ra_noise_between_launches(const RaAlignedQuantity *row);

RaSpread ra_noise_between_runs(const RaAlignedQuantity *row);

/* The least that a run's value can vary, from its rounding and the spread inside the records. */
double ra_noise_floor(const RaAlignedQuantity *row);

/* The widest spread of single samples or launches inside the records, or 0 if they show none. */
double ra_noise_inside_records(const RaAlignedQuantity *row);

/* What the policy's pilots measured, or RA_NOISE_NONE. */
RaNoise ra_noise_from_pilots(const RaAlignedQuantity *row);

/* What is usual for the row's kind, but never less than the spread inside the records. */
RaNoise ra_noise_assumed(const RaAlignedQuantity *row);

/* The noise of a delta or ratio row, given that of its two arms. */
RaSpread ra_noise_from_arms(const RaAlignedQuantity *row, RaSpread candidate, RaSpread reference);

/* The mean difference on the row's axis over paired rounds, and its standard error. */
RaSpread ra_noise_of_pairs(const RaAlignedQuantity *row, const RaQuantity *first,
                           const RaQuantity *second, double *difference);

/* Whether the row is noisy and has values in two or more runs. */
bool ra_is_compared_noisy(const RaAlignedQuantity *row);
