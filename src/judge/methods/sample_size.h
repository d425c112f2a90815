/* What it would take to decide a noisy quantity: more rounds, or a wider tolerance. */
#pragma once

#include "judge/methods/noise.h"

/* A number that cannot be given is NaN. Tolerances and changes are fractions of the scale. */
typedef struct {
    RaNoise launch_noise; /* rounds_needed follows from this */
    double rounds_needed;
    RaInterval rounds_range; /* a 95% interval for rounds_needed */
    double items_needed;     /* for a score, in place of rounds */
    double samples_needed;   /* for each item, in place of more items, if that would be enough */
    double detectable;       /* the smallest change that these data would probably have caught */

    /* With this tolerance, a whole unchanged rerun passes 95% of the time. */
    double achievable_tolerance;
    double achievable_if_noise_known; /* the same if the noise were known exactly */
} RaSampleSize;

extern const RaSampleSize ra_sample_size_unknown;

/* Remembers the last quantiles, which are slow to compute. Neighbouring quantities mostly have the
 * same degrees of freedom. */
typedef struct {
    double alpha;
    double normal_quantile;
    double t_df;
    double t_quantile;
    double variance_df;
    RaInterval variance_range; /* as multiples of the estimate */
} RaSampleSizer;

/* For `quantity_count` noisy quantities that must all pass together. */
RaSampleSizer ra_sample_sizer(guint quantity_count);

/* Fills in the rounds and the tolerances, given the noise between runs. */
void ra_estimate_sample_size(RaSampleSizer *sizer, const RaSampleSet *samples, RaNoise run_noise,
                             RaSampleSize *size);
