/* Decides a quantity's kind and direction. */
#pragma once

#include "judge/core/quantity.h"
#include "record/sampling/sampling.h"

/* Sets `info`. The quantity's criteria must be set. `samplings` has the RaSampling of each run. */
void ra_set_info(RaAlignedQuantity *quantity, guint run_count, const GPtrArray *samplings);

/* Gives a delta or ratio the kind and direction of its arms, whose `info` must be set. */
void ra_set_info_from_arms(RaAlignedQuantity *quantity);
