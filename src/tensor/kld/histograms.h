/* Data for the charts: the rows grouped by log10(divergence), and by their position in a window. */
#pragma once

#include "tensor/kld/window_match.h"

enum {
    RA_LOWEST_DECADE = -12, /* the first bin starts at 1e-12 */
    RA_BINS_PER_DECADE = 4,
    RA_DIVERGENCE_BINS = 16 * RA_BINS_PER_DECADE,
    RA_POSITION_BANDS = 64,
};

/* The divergences at `band_width` consecutive positions, over all windows. */
typedef struct {
    guint count;
    double mean;
    double max;
} RaPositionBand;

typedef struct {
    guint bins[RA_DIVERGENCE_BINS]; /* row counts; the last bin has no upper limit */
    guint below_bins; /* rows below the first bin, including those with zero divergence */
    guint first_position;
    guint end_position; /* exclusive */
    guint band_width;
    RaPositionBand bands[RA_POSITION_BANDS];
} RaKldHistograms;

void ra_histograms_init(RaKldHistograms *histograms, const RaWindowMatch *match);
void ra_histograms_add(RaKldHistograms *histograms, guint position, double divergence);
