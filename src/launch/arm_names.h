/* The names of results in a study with arms. An arm goes before a unit, and otherwise last:
 * peak_rss_ARM_kib, ppl_ARM, and between arms peak_rss_delta_kib and tg128_ratio. */
#pragma once

#include "record/quantity.h"

/* `key` for `arm`, which may be NULL. The caller frees the result. */
char *ra_key_for_arm(const char *key, const char *arm);

/* The key of the row derived from it. `arm` tells it from others, or is NULL if there are none. */
char *ra_key_for_derived(const char *key, const char *arm, RaDerivation derivation);
