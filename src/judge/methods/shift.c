#include "judge/methods/shift.h"

#include "stats/distribution.h"

#include <math.h>

enum { MAX_OUTLIERS = 8 };

/* A difference on the quantity's axis, with its standard error. */
typedef struct {
    double difference;
    RaSpread error;
    double comparisons; /* the difference is the largest of this many */
    RaNoise noise;
} Contrast;

static double pair_count(const RaSampleSet *samples)
{
    return samples->count * (samples->count - 1.0) / 2;
}

static Contrast contrast_extremes(const RaSampleSet *samples, RaNoise noise)
{
    const RaQuantity *earlier = NULL;
    const RaQuantity *later = NULL;
    ra_sample_set_extremes(samples, &earlier, &later);
    return (Contrast){.difference = ra_axis_position(&samples->axis, later->value) -
                                    ra_axis_position(&samples->axis, earlier->value),
                      .error = {noise.spread.sigma * G_SQRT2, noise.spread.df},
                      .comparisons = pair_count(samples),
                      .noise = noise};
}

static Contrast contrast_paired_rounds(const RaSampleSet *samples)
{
    const RaQuantity *earlier = NULL;
    const RaQuantity *later = NULL;
    ra_sample_set_extremes(samples, &earlier, &later);
    RaPairedDifference paired = ra_paired_difference(&samples->axis, earlier, later);
    return (Contrast){
        .difference = paired.mean,
        .error = paired.error,
        .comparisons = pair_count(samples),
        .noise = {{paired.error.sigma / G_SQRT2, paired.error.df}, RA_NOISE_PAIRED_ROUNDS}};
}

static int compare_distances(const void *left, const void *right, void *centre)
{
    double a = fabs(*(const double *)left - *(const double *)centre);
    double b = fabs(*(const double *)right - *(const double *)centre);
    return (a > b) - (a < b);
}

static double p_value(const Contrast *contrast)
{
    double t = contrast->difference == 0 ? 0 : contrast->difference / contrast->error.sigma;
    return ra_t_two_sided_p(t, contrast->error.df) * contrast->comparisons;
}

/* Tests the runs furthest from the median against the noise of the other runs. Leaving them out
 * stops an outlier from inflating the noise that it is tested against, and stops two outliers from
 * masking each other. The test for a single outlier gets 80% of the error rate. */
static Contrast contrast_outliers(const RaSampleSet *samples)
{
    guint count = samples->count;
    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(double), count);
    for (guint i = 0; i < count; i++) {
        double position = ra_axis_position(&samples->axis, samples->of_run[i]->value);
        g_array_append_val(sorted, position);
    }
    const double *positions = &g_array_index(sorted, double, 0);
    g_array_sort_with_data(sorted, compare_distances, &(double){ra_median(positions, count)});

    double floor = ra_noise_floor(samples);
    guint max_outliers = MIN((count - 1) / 2, MAX_OUTLIERS);
    double subsets = 1;
    Contrast best = {0};
    for (guint outliers = 1; outliers <= max_outliers; outliers++) {
        guint kept = count - outliers;
        subsets *= (kept + 1.0) / outliers;
        RaSpread rest = {fmax(ra_sd(positions, kept), floor), kept - 1};
        Contrast contrast = {.difference = positions[kept] - ra_mean(positions, kept),
                             .error = {rest.sigma * sqrt(1 + 1.0 / kept), rest.df},
                             .comparisons =
                                 subsets / (outliers == 1 ? 0.8 : 0.2 / (max_outliers - 1)),
                             .noise = {rest, RA_NOISE_RUNS}};
        if (outliers == 1 || p_value(&contrast) < fmin(p_value(&best), RA_SIGNIFICANCE))
            best = contrast;
    }
    return best;
}

static Contrast choose_contrast(const RaSampleSet *samples, const RaShiftOptions *options)
{
    Contrast paired = options->is_interleaved ? contrast_paired_rounds(samples) : (Contrast){0};
    if (paired.error.df > 0)
        return paired;
    return options->run_noise.source ? contrast_extremes(samples, options->run_noise)
                                     : contrast_outliers(samples);
}

static RaSpread standard_error(const RaQuantity *measured)
{
    guint count = ra_quantity_launch_count(measured);
    if (count < 2)
        return (RaSpread){0};
    g_autoptr(GArray) values = ra_quantity_launch_values(measured);
    return (RaSpread){ra_sd(&g_array_index(values, double, 0), count) / sqrt(count), count - 1};
}

/* A 95% interval for the widest difference, in the quantity's unit. Assumed noise gives none. */
static RaInterval confidence_interval(const RaSampleSet *samples, RaNoise noise,
                                      bool includes_drift)
{
    const RaQuantity *earlier = NULL;
    const RaQuantity *later = NULL;
    ra_sample_set_extremes(samples, &earlier, &later);
    double start = earlier->value;
    RaSpread error = {0};
    if (includes_drift && noise.source != RA_NOISE_PAIRED_ROUNDS)
        error = ra_spread_add(standard_error(earlier), standard_error(later));
    if (error.df == 0 && noise.source != RA_NOISE_ASSUMED) {
        RaSpread spread = noise.spread;
        if (noise.source == RA_NOISE_RUNS) { /* leaving outliers out must not narrow an interval */
            spread = ra_noise_between_runs(samples);
            spread.sigma = fmax(spread.sigma, ra_noise_floor(samples));
        }
        error =
            (RaSpread){spread.sigma * G_SQRT2 / ra_axis_slope(&samples->axis, start), spread.df};
    }
    double half_width = error.df > 0 ? ra_t_critical(0.05, error.df) * error.sigma : NAN;
    double difference = later->value - start;
    RaInterval interval = {difference - half_width, difference + half_width};
    /* A positive quantity cannot fall by more than its own value. */
    if (samples->axis.is_logarithmic && start > 0 && interval.low < -start)
        interval.low = -start;
    return interval;
}

void ra_test_shift(const RaSampleSet *samples, const RaShiftOptions *options, RaTestResult *result)
{
    const RaAxis *axis = &samples->axis;
    Contrast contrast = choose_contrast(samples, options);
    result->noise_allowed = contrast.noise;
    result->p = fmin(1, p_value(&contrast) * options->p_correction);

    RaInterval interval = confidence_interval(samples, contrast.noise, options->includes_drift);
    result->is_established = interval.low >= -axis->margin && interval.high <= axis->margin;
    if (axis->scale != 0)
        result->interval =
            (RaInterval){interval.low / fabs(axis->scale), interval.high / fabs(axis->scale)};
}
