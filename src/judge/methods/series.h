/* A row's interleaved rounds as series for the paired tests. They lie on the row's axis, turned
 * so that higher is worse. */
#pragma once

#include "judge/core/quantity.h"
#include "stats/paired.h"

/* What stands for a launch. */
typedef enum { RA_OF_MEAN, RA_OF_BEST, RA_OF_WORST, RA_SUMMARY_COUNT } RaSummary;

typedef struct {
    const RaAlignedQuantity *row;
    double sign;      /* 1 if higher values are worse, and otherwise -1 */
    bool has_samples; /* so the best and the worst differ from the mean */
    GArray *rounds;   /* the index of each pair's round */
    GArray *base[RA_SUMMARY_COUNT];
    GArray *head[RA_SUMMARY_COUNT];
} RaSeries;

/* Takes the rounds before `round_limit` that both runs have. The row needs two usable values. */
RaSeries *ra_series_new(const RaAlignedQuantity *row, double sign, guint round_limit);
void ra_series_free(RaSeries *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSeries, ra_series_free)

RaPairs ra_series_pairs(const RaSeries *series, RaSummary summary, RaScoring scoring);

/* What the head's launches that are worse than the base's worst add to the mean, as a shift. */
double ra_series_excess(const RaSeries *series);

/* The row's tolerance as a shift of the series. */
double ra_series_tolerance(const RaSeries *series);

/* A shift of the series as head minus base, in shares of the row's scale. */
double ra_series_change(const RaSeries *series, double shift);
