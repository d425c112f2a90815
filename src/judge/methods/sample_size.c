/* What it would take to decide a noisy quantity: more rounds, or a wider tolerance. */
#include "judge/modes/steps.h"

#include "base/number.h"
#include "judge/methods/noise.h"
#include "stats/distribution.h"

#include <math.h>

/* ISO 5725: two results differ by at most 2.77 sigma, 95% of the time. */
#define REPEATABILITY_LIMIT 2.77

/* Quantiles are slow, and neighbouring rows mostly share their degrees of freedom. */
typedef struct {
    double alpha;
    double normal;
    double t_df;
    double t;
    double variance_df;
    RaInterval variance_range; /* as multiples of the estimate */
} Quantiles;

static double t_quantile(Quantiles *quantiles, double df)
{
    if (quantiles->t_df != df)
        quantiles->t = ra_t_critical(quantiles->alpha, df);
    quantiles->t_df = df;
    return quantiles->t;
}

static RaInterval variance_range(Quantiles *quantiles, double df)
{
    if (quantiles->variance_df != df)
        quantiles->variance_range = (RaInterval){df / ra_chi_squared_quantile(0.975, df),
                                                 df / ra_chi_squared_quantile(0.025, df)};
    quantiles->variance_df = df;
    return quantiles->variance_range;
}

static double tolerance_for(const RaAlignedQuantity *row, double critical)
{
    double reach = critical * row->found.spread.sigma * G_SQRT2;
    return ra_number_round_up(row->logarithmic ? expm1(reach) : reach, 2);
}

static RaNoise launch_noise(const RaAlignedQuantity *row)
{
    RaNoise found = row->found;
    if (found.source == RA_NOISE_PAIRED_ROUNDS) {
        found.spread.sigma *= sqrt(found.spread.df + 1);
        return found;
    }
    RaSpread launches = ra_noise_between_launches(row);
    return launches.sigma > 0 ? (RaNoise){launches, RA_NOISE_ROUNDS} : found;
}

static void find_way_out(RaAlignedQuantity *row, Quantiles *quantiles)
{
    RaSampleSize *way_out = &row->way_out;
    way_out->launch_noise = launch_noise(row);
    if (row->scale != 0) { /* no share of zero is wide enough */
        way_out->could_hold = tolerance_for(row, t_quantile(quantiles, row->found.spread.df));
        way_out->could_hold_if_known = tolerance_for(row, quantiles->normal);
    }
    double tolerance = ra_aligned_axis_margin(row);
    if (!(tolerance > 0))
        return;
    RaSpread spread = way_out->launch_noise.spread;
    double rounds = pow(REPEATABILITY_LIMIT * spread.sigma / tolerance, 2);
    way_out->rounds_needed = fmax(1, ceil(rounds));
    if (isinf(spread.df))
        return;
    RaInterval range = variance_range(quantiles, spread.df);
    way_out->rounds_range =
        (RaInterval){fmax(1, floor(rounds * range.low)), fmax(1, ceil(rounds * range.high))};
}

static bool has_noise(const RaAlignedQuantity *row)
{
    return row->found.source != RA_NOISE_NONE;
}

void ra_find_ways_out(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, has_noise);
    /* A whole rerun is to pass 95% of the time, so the 5% is shared among the rows. */
    Quantiles quantiles = {.alpha = 0.05 / MAX(rows->len, 1)};
    quantiles.normal = ra_t_critical(quantiles.alpha, INFINITY);
    for (guint i = 0; i < rows->len; i++)
        find_way_out(rows->pdata[i], &quantiles);
}
