/* Repeated looks at growing data. Each look at which a gate may stop spends a part of its two
 * error rates, so that they hold in total however often it is asked. */
#pragma once

#include "judge/core/verdict.h"

/* The look that applies when `rounds` of `planned` are done. With no plan, it is the only one. */
RaLook ra_look_at(guint rounds, guint planned);

/* The fewest interleaved rounds in which one of so many quantities can be a regression. */
double ra_fewest_rounds(double quantity_count);
