/* How the divergence is spread: over its own size, and over the positions of a window. */
#pragma once

#include "tensor/kld/window_match.h"

enum {
    RA_LOWEST_DECADE = -12,
    RA_BINS_PER_DECADE = 4,
    RA_DIVERGENCE_BINS = 16 * RA_BINS_PER_DECADE,
    RA_POSITION_BANDS = 64,
};

/* Neighbouring positions, over all windows. */
typedef struct {
    guint count;
    double mean;
    double max;
} RaPositionBand;

typedef struct {
    guint bins[RA_DIVERGENCE_BINS]; /* rows by their logarithm; the last has any that are larger */
    guint below_bins;               /* zeros among them */
    guint first_position;
    guint end_position;
    guint band_width;
    RaPositionBand bands[RA_POSITION_BANDS];
} RaKldHistograms;

void ra_histograms_init(RaKldHistograms *histograms, const RaWindowMatch *match);
void ra_histograms_add(RaKldHistograms *histograms, guint position, double divergence);
