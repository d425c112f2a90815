/* The order in which reports show quantities. */
#pragma once

#include "judge/core/verdict.h"

/* Whether a reader should see the quantity first: it did not pass, or it improved. */
bool ra_is_notable(const RaAlignedQuantity *quantity);

/* The quantities that block come first, then improvements, then advisory quantities that did not
 * pass, each with the largest change first. The rest follow by name. The caller frees the array. */
GPtrArray *ra_quantities_by_urgency(const RaVerdict *verdict);
