#include "tensor/kld/profile.h"

#include <math.h>

void ra_profile_start(RaKldProfile *profile, const RaWindowMatch *lineup)
{
    *profile = (RaKldProfile){.first_position = G_MAXUINT};
    for (guint i = 0; i < lineup->pairs->len; i++) {
        const RaWindowPair *pair = ra_window_match_pair(lineup, i);
        profile->first_position = MIN(profile->first_position, pair->first_position);
        profile->end_position = MAX(profile->end_position, pair->first_position + pair->rows);
    }
    guint span = profile->end_position - profile->first_position;
    profile->band_width = MAX((span + RA_PROFILE_BANDS - 1) / RA_PROFILE_BANDS, 1);
}

void ra_profile_add(RaKldProfile *profile, guint position, double divergence)
{
    double bin = (log10(divergence) - RA_LOWEST_DECADE) * RA_BINS_PER_DECADE;
    if (bin >= 0)
        profile->bins[(guint)fmin(bin, RA_PROFILE_BINS - 1)]++;
    else
        profile->below_bins++;
    RaPositionBand *band =
        &profile->bands[(position - profile->first_position) / profile->band_width];
    band->mean += (divergence - band->mean) / ++band->count;
    band->max = fmax(band->max, divergence);
}
