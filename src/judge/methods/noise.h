/* Estimates of a quantity's noise. Each is a standard deviation on the quantity's RaAxis, which is
 * usually logarithmic, so 0.02 means about 2%. */
#pragma once

#include "judge/methods/samples.h"
#include "stats/summary.h"

/* Where an estimate came from. */
typedef enum {
    RA_NOISE_NONE,
    RA_NOISE_PAIRED_ROUNDS,
    RA_NOISE_ROUNDS,
    RA_NOISE_PILOTS,
    RA_NOISE_RUNS,
    RA_NOISE_FAMILY,     /* pooled over the quantities of one family */
    RA_NOISE_WITHIN_RUN, /* the spread or the rounding within a run */
    RA_NOISE_ARMS,
    RA_NOISE_ASSUMED,
} RaNoiseSource;

/* The words in JSON reports, indexed by the enum. */
extern const char *const ra_noise_source_words[];

typedef struct {
    RaSpread spread;
    RaNoiseSource source;
} RaNoise;

/* With this many runs, a quantity's own values are enough to estimate its noise. */
#define RA_ENOUGH_RUNS 5

/* Between the launches of a run, pooled over the runs. */
RaSpread ra_noise_between_launches(const RaSampleSet *samples);

RaSpread ra_noise_between_runs(const RaSampleSet *samples);

/* The least that a run's value can vary, given its rounding and the spread within a run. */
double ra_noise_floor(const RaSampleSet *samples);

/* The widest spread of single timings or launches within a run, or 0 if they show none. */
double ra_noise_within_runs(const RaSampleSet *samples);

/* What is usual for the kind of quantity, but never less than the spread within a run. */
RaNoise ra_noise_assumed(const RaSampleSet *samples, const RaQuantityInfo *info);

/* The mean of second minus first over the rounds that both runs have. */
typedef struct {
    double mean;
    RaSpread error; /* its standard error; df is 0 with fewer than two such rounds */
} RaPairedDifference;

RaPairedDifference ra_paired_difference(const RaAxis *axis, const RaQuantity *first,
                                        const RaQuantity *second);
