/* Decides a quantity's kind and direction. */
#pragma once

#include "judge/core/quantity.h"

/* Sets `info`. The quantity's criteria must be set. `uses_sampled_decoding` has a flag for each
 * run. */
void ra_set_info(RaAlignedQuantity *quantity, guint run_count, const bool *uses_sampled_decoding);

/* Gives a delta or ratio the kind and direction of its arms, whose `info` must be set. */
void ra_set_info_from_arms(RaAlignedQuantity *quantity);
