#include "judge/methods/series.h"

#include <math.h>

/* Further than any two positions can be apart, and still safe to compute with. */
#define FARTHEST 1e100

static double worseness(const RaSeries *series, double value)
{
    const RaAlignedQuantity *row = series->row;
    bool is_mirrored = row->logarithmic && row->scale < 0; /* the axis runs along the magnitude */
    double position = ra_aligned_position(row, value);
    return series->sign * CLAMP(is_mirrored ? -position : position, -FARTHEST, FARTHEST);
}

static void add_launch(RaSeries *series, GArray **summaries, const RaLaunch *launch)
{
    double lowest = launch->value;
    double highest = launch->value;
    for (guint i = 0; launch->samples && i < launch->within.count; i++) {
        lowest = MIN(lowest, launch->samples[i]);
        highest = MAX(highest, launch->samples[i]);
    }
    if (series->row->logarithmic && lowest <= 0 && highest >= 0)
        series->has_samples = false;
    const double values[] = {
        [RA_OF_MEAN] = worseness(series, launch->value),
        [RA_OF_BEST] = worseness(series, series->sign > 0 ? lowest : highest),
        [RA_OF_WORST] = worseness(series, series->sign > 0 ? highest : lowest),
    };
    for (int summary = 0; summary < RA_SUMMARY_COUNT; summary++)
        g_array_append_val(summaries[summary], values[summary]);
}

RaSeries *ra_series_new(const RaAlignedQuantity *row, double sign, guint round_limit)
{
    RaSeries *series = g_new(RaSeries, 1);
    *series = (RaSeries){.row = row, .sign = sign, .has_samples = true};
    series->rounds = g_array_new(FALSE, FALSE, sizeof(guint));
    for (int summary = 0; summary < RA_SUMMARY_COUNT; summary++) {
        series->base[summary] = g_array_new(FALSE, FALSE, sizeof(double));
        series->head[summary] = g_array_new(FALSE, FALSE, sizeof(double));
    }
    RaRoundPair pair = {0};
    while (ra_quantity_next_pair(row->usable[0], row->usable[1], &pair) &&
           pair.first->round < round_limit) {
        /* The best of ten samples beats the best of five with no change at all. */
        series->has_samples &= pair.first->samples && pair.second->samples &&
                               pair.first->within.count == pair.second->within.count;
        g_array_append_val(series->rounds, pair.first->round);
        add_launch(series, series->base, pair.first);
        add_launch(series, series->head, pair.second);
    }
    return series;
}

void ra_series_free(RaSeries *series)
{
    g_array_unref(series->rounds);
    for (int summary = 0; summary < RA_SUMMARY_COUNT; summary++) {
        g_array_unref(series->base[summary]);
        g_array_unref(series->head[summary]);
    }
    g_free(series);
}

RaPairs ra_series_pairs(const RaSeries *series, RaSummary summary, RaScoring scoring)
{
    return (RaPairs){&g_array_index(series->base[summary], double, 0),
                     &g_array_index(series->head[summary], double, 0), series->rounds->len,
                     scoring};
}

double ra_series_excess(const RaSeries *series)
{
    RaPairs pairs = ra_series_pairs(series, RA_OF_MEAN, RA_SCORE_PLAIN);
    double worst = -INFINITY;
    for (size_t i = 0; i < pairs.count; i++)
        worst = fmax(worst, pairs.first[i]);
    double excess = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        double beyond = fmax(pairs.second[i] - worst, 0);
        excess += (series->row->logarithmic ? expm1(beyond) : beyond) / (double)pairs.count;
    }
    return series->row->logarithmic ? log1p(excess) : excess;
}

double ra_series_tolerance(const RaSeries *series)
{
    const RaAlignedQuantity *row = series->row;
    double share = ra_aligned_axis_margin(row);
    share *= 1 + 1e-9; /* the boundary is inclusive, however the logarithms round */
    if (!row->logarithmic)
        return fmin(share, FARTHEST);
    /* A fall of 100% or more cannot happen. No logarithm of a double comes near this. */
    const double never = 1e4;
    bool worse_is_larger = series->sign * row->scale > 0;
    return fmin(worse_is_larger ? log1p(share) : -log1p(-fmin(share, 1)), never);
}

double ra_series_change(const RaSeries *series, double shift)
{
    const RaAlignedQuantity *row = series->row;
    if (!row->logarithmic)
        return row->scale != 0 ? series->sign * shift : NAN;
    double side = row->scale < 0 ? -1 : 1;
    return side * expm1(side * series->sign * shift);
}
