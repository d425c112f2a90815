/* Whether the runs differ in a noisy quantity by more than noise explains. */
#include "judge/modes/steps.h"

#include "judge/methods/noise.h"
#include "stats/distribution.h"

#include <math.h>

/* A difference on the row's axis, and what it is measured against. */
typedef struct {
    double difference;
    RaSpread error;
    double choices; /* it was picked as the largest of this many */
    RaNoise noise;
} Contrast;

static double position_of(const RaAlignedQuantity *row, guint index)
{
    return ra_aligned_position(row, row->usable[index]->value);
}

static double pair_count(const RaAlignedQuantity *row)
{
    return row->usable_count * (row->usable_count - 1.0) / 2;
}

static Contrast widest_pair(const RaAlignedQuantity *row, RaNoise noise)
{
    guint first = 0;
    guint second = 0;
    ra_aligned_extremes(row, &first, &second);
    return (Contrast){position_of(row, second) - position_of(row, first),
                      {noise.spread.sigma * G_SQRT2, noise.spread.df},
                      pair_count(row),
                      noise};
}

static Contrast over_paired_rounds(const RaAlignedQuantity *row)
{
    guint first = 0;
    guint second = 0;
    ra_aligned_extremes(row, &first, &second);
    Contrast contrast = {.choices = pair_count(row)};
    contrast.error =
        ra_noise_of_pairs(row, row->usable[first], row->usable[second], &contrast.difference);
    contrast.noise =
        (RaNoise){{contrast.error.sigma / G_SQRT2, contrast.error.df}, RA_NOISE_PAIRED_ROUNDS};
    return contrast;
}

static int compare_distances(const void *left, const void *right, void *centre)
{
    double a = fabs(*(const double *)left - *(const double *)centre);
    double b = fabs(*(const double *)right - *(const double *)centre);
    return (a > b) - (a < b);
}

static double p_of(const Contrast *contrast)
{
    double t = contrast->difference == 0 ? 0 : contrast->difference / contrast->error.sigma;
    return ra_t_two_sided_p(t, contrast->error.df) * contrast->choices;
}

/* The runs that are furthest out, against the noise of the rest: no run helps to excuse itself,
 * nor do two bad runs excuse each other. Leaving out one gets four fifths of the error rate. */
static Contrast against_other_runs(const RaAlignedQuantity *row)
{
    guint count = row->usable_count;
    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(double), count);
    for (guint i = 0; i < count; i++)
        g_array_append_vals(sorted, &(double){position_of(row, i)}, 1);
    const double *positions = &g_array_index(sorted, double, 0);
    g_array_sort_with_data(sorted, compare_distances, &(double){ra_median(positions, count)});

    double floor = ra_noise_floor(row);
    guint most_out = MIN((count - 1) / 2, 8);
    double subsets = 1;
    Contrast best = {0};
    for (guint out = 1; out <= most_out; out++) {
        guint kept = count - out;
        subsets *= (kept + 1.0) / out;
        RaSpread rest = {fmax(ra_sd(positions, kept), floor), kept - 1};
        Contrast contrast = {positions[kept] - ra_mean(positions, kept),
                             {rest.sigma * sqrt(1 + 1.0 / kept), rest.df},
                             subsets / (out == 1 ? 0.8 : 0.2 / (most_out - 1)),
                             {rest, RA_NOISE_RUNS}};
        if (out == 1 || p_of(&contrast) < fmin(p_of(&best), RA_SIGNIFICANCE))
            best = contrast;
    }
    return best;
}

static Contrast choose_contrast(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    Contrast paired = verdict->paired ? over_paired_rounds(row) : (Contrast){0};
    if (paired.error.df > 0)
        return paired;
    RaNoise pilots = ra_noise_from_pilots(row);
    if (pilots.source)
        return widest_pair(row, pilots);

    guint distinct_runs = 0;
    for (guint run = 0; run < verdict->run_count; run++)
        distinct_runs += !verdict->is_copy[run];
    if (MIN(distinct_runs, row->usable_count) >= RA_ENOUGH_RUNS)
        return against_other_runs(row);

    RaNoise noise = ra_noise_assumed(row);
    if (row->arms.derivation) {
        RaSpread arms = ra_noise_from_arms(row, row->arms.candidate->allowed.spread,
                                           row->arms.reference->allowed.spread);
        if (arms.df > 0 && isfinite(arms.sigma))
            noise = (RaNoise){arms, isinf(arms.df) ? RA_NOISE_ASSUMED : RA_NOISE_ARMS};
    }
    return widest_pair(row, noise);
}

static RaSpread standard_error(const RaQuantity *quantity)
{
    guint count = ra_quantity_launch_count(quantity);
    if (count < 2)
        return (RaSpread){0};
    g_autoptr(GArray) values = ra_quantity_launch_values(quantity);
    return (RaSpread){ra_sd(&g_array_index(values, double, 0), count) / sqrt(count), count - 1};
}

/* An audit asks about these runs as they were, drift included, so their rounds can give the
 * interval. A gate asks about the change, which drift may hide. Assumed noise never gives one. */
static RaInterval interval_of(RaMode mode, const RaAlignedQuantity *row, const Contrast *contrast)
{
    guint first = 0;
    guint second = 0;
    ra_aligned_extremes(row, &first, &second);
    double start = row->usable[first]->value;
    double difference = row->usable[second]->value - start;
    RaSpread error = {0};
    if (mode == RA_AUDIT && contrast->noise.source != RA_NOISE_PAIRED_ROUNDS)
        error =
            ra_spread_add(standard_error(row->usable[first]), standard_error(row->usable[second]));
    if (error.df == 0 && contrast->noise.source != RA_NOISE_ASSUMED) {
        /* No run is left out here: an interval must not be narrowed by dropping the odd one. */
        RaSpread noise = contrast->noise.spread;
        if (contrast->noise.source == RA_NOISE_RUNS) {
            noise = ra_noise_between_runs(row);
            noise.sigma = fmax(noise.sigma, ra_noise_floor(row));
        }
        error = (RaSpread){noise.sigma * G_SQRT2 / ra_aligned_slope(row, start), noise.df};
    }
    double reach = error.df > 0 ? ra_t_critical(0.05, error.df) * error.sigma : NAN;
    RaInterval interval = {difference - reach, difference + reach};
    /* A quantity that is never zero cannot fall by more than itself. */
    if (row->logarithmic && start > 0 && interval.low < -start)
        interval.low = -start;
    return interval;
}

void ra_test_shift(const RaVerdict *verdict, RaAlignedQuantity *row, double correction)
{
    Contrast contrast = choose_contrast(verdict, row);
    row->allowed = contrast.noise;
    row->p = fmin(1, p_of(&contrast) * correction);

    RaInterval interval = interval_of(verdict->mode, row, &contrast);
    double margin = ra_aligned_margin(row);
    row->established = interval.low >= -margin && interval.high <= margin;
    if (row->scale != 0)
        row->interval =
            (RaInterval){interval.low / fabs(row->scale), interval.high / fabs(row->scale)};
}

static bool shares_error_rate(const RaAlignedQuantity *row)
{
    return ra_is_compared_noisy(row) && ra_affects_decision(row);
}

void ra_test_shifts(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) noisy = ra_verdict_select(verdict, shares_error_rate);
    g_autoptr(GPtrArray) rows = ra_verdict_arms_first(verdict);
    for (guint i = 0; i < rows->len; i++)
        if (ra_is_compared_noisy(rows->pdata[i]))
            ra_test_shift(verdict, rows->pdata[i], MAX(noisy->len, 1));
}
