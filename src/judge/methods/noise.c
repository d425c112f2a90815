#include "judge/methods/noise.h"

#include "base/number.h"

#include <math.h>

const char *const ra_noise_source_words[] = {
    "", "paired_rounds", "rounds", "pilots", "runs", "siblings", "record", "arms", "assumed", NULL,
};

/* Converts `values` in place to the axis, which usually means taking their logarithms. */
static RaSpread spread_on_axis(const RaAxis *axis, GArray *values)
{
    if (values->len < 2)
        return (RaSpread){0};
    double *positions = &g_array_index(values, double, 0);
    for (guint i = 0; i < values->len; i++)
        positions[i] = ra_axis_position(axis, positions[i]);
    return (RaSpread){ra_sd(positions, values->len), values->len - 1};
}

static RaSpread launch_spread(const RaAxis *axis, const RaQuantity *measured)
{
    if (ra_quantity_launch_count(measured) < 2)
        return (RaSpread){0};
    g_autoptr(GArray) values = ra_quantity_launch_values(measured);
    return spread_on_axis(axis, values);
}

RaSpread ra_noise_between_launches(const RaSampleSet *samples)
{
    RaSpread pooled = {0};
    for (guint i = 0; i < samples->count; i++)
        pooled = ra_spread_pool(pooled, launch_spread(&samples->axis, samples->of_run[i]));
    return pooled;
}

RaSpread ra_noise_between_runs(const RaSampleSet *samples)
{
    g_autoptr(GArray) values = g_array_sized_new(FALSE, FALSE, sizeof(double), samples->count);
    for (guint i = 0; i < samples->count; i++)
        g_array_append_val(values, samples->of_run[i]->value);
    return spread_on_axis(&samples->axis, values);
}

/* The largest sd within any run, from its timings, its launches or rounding. With `of_mean`, the sd
 * of the timings and launches becomes a standard error of the run's mean. */
static double widest_spread(const RaSampleSet *samples, bool of_mean)
{
    const RaAxis *axis = &samples->axis;
    double rounding = axis->resolution / sqrt(12); /* the sd of a uniform rounding error */
    double widest = 0;
    for (guint i = 0; i < samples->count; i++) {
        const RaQuantity *measured = samples->of_run[i];
        RaWithin within = ra_quantity_within(measured);
        double launches = of_mean ? MAX(ra_quantity_launch_count(measured), 1) : 1;
        double timings = of_mean ? launches * MAX(within.count, 1) : 1;
        double slope = ra_axis_slope(axis, measured->value);
        widest = fmax(widest, slope * fmax(rounding, within.sd / sqrt(timings)));
        widest = fmax(widest, launch_spread(axis, measured).sigma / sqrt(launches));
    }
    return widest;
}

double ra_noise_floor(const RaSampleSet *samples)
{
    return widest_spread(samples, true);
}

double ra_noise_within_runs(const RaSampleSet *samples)
{
    bool has_spread = ra_noise_between_launches(samples).sigma > 0;
    for (guint i = 0; i < samples->count; i++)
        has_spread |= ra_quantity_within(samples->of_run[i]).sd > 0;
    return has_spread ? widest_spread(samples, false) : 0;
}

/* For a score from sampled decoding. Sampling new answers moves a score by no more than sampling
 * new items would, so the standard error over items is an upper bound. */
static double decoding_noise(const RaSampleSet *samples, const RaQuantityInfo *info)
{
    const RaQuantity *first = samples->of_run[0];
    if (info->kind != RA_KIND_SCORE || info->expected != RA_CLASS_NOISY)
        return NAN;
    if (!(first->total > 0) || isnan(first->passed))
        return first->stderr_ * ra_axis_slope(&samples->axis, first->value);
    /* The binomial standard error, relative to the score. Adding one pass and one failure keeps the
     * share away from 0 and 1. */
    double share = (first->passed + 1) / (first->total + 2);
    return sqrt((1 - share) / (share * first->total));
}

RaNoise ra_noise_assumed(const RaSampleSet *samples, const RaQuantityInfo *info)
{
    double sigma = decoding_noise(samples, info);
    if (!(sigma > 0))
        sigma = ra_kind_traits(info->kind)->assumed_sigma;
    const RaQuantity *first = samples->of_run[0];
    if (first->is_incidental) /* the mean time of a few items is noisier than a benchmark's */
        sigma = fmax(sigma, first->stderr_ * ra_axis_slope(&samples->axis, first->value));
    /* An assumed sigma is treated as exact, so its degrees of freedom are infinite. */
    return (RaNoise){{fmax(sigma, widest_spread(samples, false)), INFINITY}, RA_NOISE_ASSUMED};
}

RaPairedDifference ra_paired_difference(const RaAxis *axis, const RaQuantity *first,
                                        const RaQuantity *second)
{
    g_autoptr(GArray) differences = g_array_new(FALSE, FALSE, sizeof(double));
    double resolution = 1;
    for (RaRoundPair pair = {0}; ra_quantity_next_pair(first, second, &pair);) {
        double difference =
            ra_axis_position(axis, pair.second->value) - ra_axis_position(axis, pair.first->value);
        g_array_append_val(differences, difference);
        resolution = fmin(resolution, ra_number_resolution(pair.first->value));
    }
    guint count = differences->len;
    if (count < 2)
        return (RaPairedDifference){0};
    const double *values = &g_array_index(differences, double, 0);
    /* Rounded values can differ by the same step in every round without being free of noise.
     * A difference has two rounding errors, each with an sd of 1 / sqrt(12) steps. */
    double rounding = ra_axis_slope(axis, first->value) * resolution / sqrt(6);
    return (RaPairedDifference){ra_mean(values, count),
                                {fmax(ra_sd(values, count), rounding) / sqrt(count), count - 1}};
}
