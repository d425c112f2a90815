#include "judge/methods/noise.h"

#include "base/number.h"

#include <math.h>

static RaSpread spread_on_axis(const RaAlignedQuantity *row, GArray *values)
{
    if (values->len < 2)
        return (RaSpread){0};
    double *positions = &g_array_index(values, double, 0);
    for (guint i = 0; i < values->len; i++)
        positions[i] = ra_aligned_position(row, positions[i]);
    return (RaSpread){ra_sd(positions, values->len), values->len - 1};
}

static RaSpread launch_spread(const RaAlignedQuantity *row, const RaQuantity *quantity)
{
    if (ra_quantity_launch_count(quantity) < 2)
        return (RaSpread){0};
    g_autoptr(GArray) values = ra_quantity_launch_values(quantity);
    return spread_on_axis(row, values);
}

RaSpread ra_noise_between_launches(const RaAlignedQuantity *row)
{
    RaSpread pooled = {0};
    for (guint i = 0; i < row->usable_count; i++)
        pooled = ra_spread_pool(pooled, launch_spread(row, row->usable[i]));
    return pooled;
}

RaSpread ra_noise_between_runs(const RaAlignedQuantity *row)
{
    g_autoptr(GArray) values = g_array_sized_new(FALSE, FALSE, sizeof(double), row->usable_count);
    for (guint i = 0; i < row->usable_count; i++)
        g_array_append_val(values, row->usable[i]->value);
    return spread_on_axis(row, values);
}

/* The widest spread inside any record: of single samples and launches, or of their mean. */
static double inside_records(const RaAlignedQuantity *row, bool of_mean)
{
    double rounding = row->resolution / sqrt(12);
    double widest = 0;
    for (guint i = 0; i < row->usable_count; i++) {
        const RaQuantity *quantity = row->usable[i];
        RaWithin within = ra_quantity_within(quantity);
        double launches = of_mean ? MAX(ra_quantity_launch_count(quantity), 1) : 1;
        double samples = of_mean ? launches * MAX(within.count, 1) : 1;
        double slope = ra_aligned_slope(row, quantity->value);
        widest = fmax(widest, slope * fmax(rounding, within.sd / sqrt(samples)));
        widest = fmax(widest, launch_spread(row, quantity).sigma / sqrt(launches));
    }
    return widest;
}

double ra_noise_floor(const RaAlignedQuantity *row)
{
    return inside_records(row, true);
}

double ra_noise_inside_records(const RaAlignedQuantity *row)
{
    bool shows_spread = ra_noise_between_launches(row).sigma > 0;
    for (guint i = 0; i < row->usable_count; i++)
        shows_spread |= ra_quantity_within(row->usable[i]).sd > 0;
    return shows_spread ? inside_records(row, false) : 0;
}

RaNoise ra_noise_from_pilots(const RaAlignedQuantity *row)
{
    const RaPilotNoise *pilots = row->pilots;
    /* Noise that came from arms is on a derived row's axis, and fits no other. */
    if (!pilots || !row->pilots_apply || pilots->between_runs.df == 0 ||
        (pilots->source == RA_PILOTS_ARMS && !row->arms.derivation))
        return (RaNoise){0};
    return (RaNoise){pilots->between_runs, RA_NOISE_PILOTS};
}

/* Resampling a score's answers can move it by no more than resampling its items would. */
static double sampling_noise(const RaAlignedQuantity *row)
{
    const RaQuantity *first = row->usable[0];
    if (row->info.kind != RA_KIND_SCORE || row->info.expected != RA_CLASS_NOISY)
        return NAN;
    if (!(first->total > 0))
        return first->stderr_ * ra_aligned_slope(row, first->value);
    double share = (first->passed + 1) / (first->total + 2);
    return sqrt((1 - share) / (share * first->total));
}

RaNoise ra_noise_assumed(const RaAlignedQuantity *row)
{
    double sigma = sampling_noise(row);
    if (!(sigma > 0))
        sigma = ra_kind_traits(row->info.kind)->assumed_sigma;
    double inside = inside_records(row, false);
    return (RaNoise){{fmax(sigma, inside), INFINITY}, RA_NOISE_ASSUMED};
}

/* An arm's noise, in the unit of the derived row's value, near `derived_value`. */
static RaSpread contribution(const RaAlignedQuantity *row, const RaAlignedQuantity *arm,
                             RaSpread spread)
{
    double value = arm->usable[0]->value;
    double derived_value = row->usable[0]->value;
    double in_own_unit = spread.sigma / ra_aligned_slope(arm, value);
    double in_row_unit =
        row->arms.derivation == RA_DELTA ? in_own_unit : in_own_unit * fabs(derived_value / value);
    /* An arm with no estimate is deterministic, and adds nothing. */
    return spread.df > 0 ? (RaSpread){in_row_unit * ra_aligned_slope(row, derived_value), spread.df}
                         : (RaSpread){0, INFINITY};
}

RaSpread ra_noise_from_arms(const RaAlignedQuantity *row, RaSpread candidate, RaSpread reference)
{
    if (candidate.df == 0 && reference.df == 0)
        return (RaSpread){0};
    return ra_spread_add(contribution(row, row->arms.candidate, candidate),
                         contribution(row, row->arms.reference, reference));
}

RaSpread ra_noise_of_pairs(const RaAlignedQuantity *row, const RaQuantity *first,
                           const RaQuantity *second, double *difference)
{
    g_autoptr(GArray) differences = g_array_new(FALSE, FALSE, sizeof(double));
    double resolution = 1;
    for (RaRoundPair pair = {0}; ra_quantity_next_pair(first, second, &pair);) {
        double step = ra_aligned_position(row, pair.second->value) -
                      ra_aligned_position(row, pair.first->value);
        g_array_append_val(differences, step);
        resolution = fmin(resolution, ra_number_resolution(pair.first->value));
    }
    guint count = differences->len;
    if (count < 2)
        return (RaSpread){0};
    const double *steps = &g_array_index(differences, double, 0);
    *difference = ra_mean(steps, count);
    /* Rounded values can differ by the same step every time, which is no proof of zero noise. */
    double rounding = ra_aligned_slope(row, first->value) * resolution / sqrt(6);
    return (RaSpread){fmax(ra_sd(steps, count), rounding) / sqrt(count), count - 1};
}

bool ra_is_compared_noisy(const RaAlignedQuantity *row)
{
    return row->class == RA_CLASS_NOISY && row->usable_count >= 2;
}
