#include "tensor/kld/histograms.h"

#include <math.h>

void ra_histograms_init(RaKldHistograms *histograms, const RaWindowMatch *match)
{
    *histograms = (RaKldHistograms){.first_position = G_MAXUINT};
    for (guint i = 0; i < match->pairs->len; i++) {
        const RaWindowPair *pair = ra_window_match_pair(match, i);
        histograms->first_position = MIN(histograms->first_position, pair->first_position);
        histograms->end_position = MAX(histograms->end_position, pair->first_position + pair->rows);
    }
    guint span = histograms->end_position - histograms->first_position;
    histograms->band_width = MAX((span + RA_POSITION_BANDS - 1) / RA_POSITION_BANDS, 1);
}

void ra_histograms_add(RaKldHistograms *histograms, guint position, double divergence)
{
    double bin = (log10(divergence) - RA_LOWEST_DECADE) * RA_BINS_PER_DECADE;
    if (bin >= 0)
        histograms->bins[(guint)fmin(bin, RA_DIVERGENCE_BINS - 1)]++;
    else
        histograms->below_bins++;
    RaPositionBand *band =
        &histograms->bands[(position - histograms->first_position) / histograms->band_width];
    band->mean += (divergence - band->mean) / ++band->count;
    band->max = fmax(band->max, divergence);
}
