/* Advice on noisy quantities that an audit and a gate share. It must be advice that a user can
 * follow. */
#pragma once

#include "judge/core/quantity.h"

/* Nobody runs more rounds than this. */
#define RA_MAX_ADVISED_ROUNDS 300

/* Appends a practical number of rounds and the tolerance that they could meet, for a quantity that
 * needs more than RA_MAX_ADVISED_ROUNDS: "50 rounds and a tolerance of about 9%". */
void ra_append_practical_tolerance(const RaAlignedQuantity *quantity, GString *out);
