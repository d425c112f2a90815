#include "judge/methods/sample_size.h"

#include "base/number.h"
#include "stats/distribution.h"

#include <math.h>

/* ISO 5725: two results differ by at most 2.77 sigma, 95% of the time. */
#define REPEATABILITY_LIMIT 2.77

const RaSampleSize ra_sample_size_unknown = {
    .rounds_needed = NAN,
    .rounds_range = {NAN, NAN},
    .items_needed = NAN,
    .samples_needed = NAN,
    .detectable = NAN,
    .achievable_tolerance = NAN,
    .achievable_if_noise_known = NAN,
};

RaSampleSizer ra_sample_sizer(guint quantity_count)
{
    /* A whole rerun should pass 95% of the time, so the quantities share the other 5%. */
    double alpha = 0.05 / MAX(quantity_count, 1);
    return (RaSampleSizer){.alpha = alpha, .normal_quantile = ra_t_critical(alpha, INFINITY)};
}

static double t_quantile(RaSampleSizer *sizer, double df)
{
    if (sizer->t_df != df)
        sizer->t_quantile = ra_t_critical(sizer->alpha, df);
    sizer->t_df = df;
    return sizer->t_quantile;
}

static RaInterval variance_range(RaSampleSizer *sizer, double df)
{
    if (sizer->variance_df != df)
        sizer->variance_range = (RaInterval){df / ra_chi_squared_quantile(0.975, df),
                                             df / ra_chi_squared_quantile(0.025, df)};
    sizer->variance_df = df;
    return sizer->variance_range;
}

static double tolerance_for(const RaAxis *axis, RaNoise run_noise, double quantile)
{
    double half_width = quantile * run_noise.spread.sigma * G_SQRT2;
    return ra_number_round_up(axis->is_logarithmic ? expm1(half_width) : half_width, 2);
}

static RaNoise launch_noise(const RaSampleSet *samples, RaNoise run_noise)
{
    if (run_noise.source == RA_NOISE_PAIRED_ROUNDS) { /* the noise of a mean of df + 1 rounds */
        run_noise.spread.sigma *= sqrt(run_noise.spread.df + 1);
        return run_noise;
    }
    RaSpread launches = ra_noise_between_launches(samples);
    return launches.sigma > 0 ? (RaNoise){launches, RA_NOISE_ROUNDS} : run_noise;
}

void ra_estimate_sample_size(RaSampleSizer *sizer, const RaSampleSet *samples, RaNoise run_noise,
                             RaSampleSize *size)
{
    const RaAxis *axis = &samples->axis;
    size->launch_noise = launch_noise(samples, run_noise);
    if (axis->scale != 0) { /* no relative tolerance is wide enough for a scale of zero */
        size->achievable_tolerance =
            tolerance_for(axis, run_noise, t_quantile(sizer, run_noise.spread.df));
        size->achievable_if_noise_known = tolerance_for(axis, run_noise, sizer->normal_quantile);
    }
    double tolerance = ra_axis_tolerance(axis);
    if (!(tolerance > 0))
        return;
    RaSpread spread = size->launch_noise.spread;
    double rounds = pow(REPEATABILITY_LIMIT * spread.sigma / tolerance, 2);
    size->rounds_needed = fmax(1, ceil(rounds));
    if (isinf(spread.df))
        return;
    RaInterval range = variance_range(sizer, spread.df);
    size->rounds_range =
        (RaInterval){fmax(1, floor(rounds * range.low)), fmax(1, ceil(rounds * range.high))};
}
