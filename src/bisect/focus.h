/* After the ends, a bisection follows one quantity. This chooses it, and narrows the plan and the
 * policy of each step to it, so that a step launches only what it needs. */
#pragma once

#include "bisect/bisection.h"

/* The regression that is cheapest to follow: a deterministic one, or else the clearest. NULL if no
 * quantity changed, as when only the generated answers did. */
const RaAlignedQuantity *ra_choose_followed(const RaVerdict *ends);

/* Whether the quantity is tested over rounds, so that a step needs a threshold. */
bool ra_is_followed_over_rounds(const RaAlignedQuantity *followed);

/* A copy of the plan `document` for one step. `measurement` gives the followed quantity, or is NULL
 * to keep all measurements. */
cJSON *ra_focus_plan(const cJSON *document, const RaBisection *bisection, const char *measurement,
                     const RaStep *step);
