/* What a quantity's name says about it. */
#pragma once

#include "record/names/quantity_info.h"

#include <glib.h>

/* What one key, or a unit, says by itself. */
RaKind ra_infer_kind(const char *key);

/* Fills in what `stated` leaves open, from the quantity's NULL-terminated path. The last key
 * decides; where it says nothing (kld.mean), the two keys above it may. */
RaQuantityInfo ra_infer_info(const char *const *path, RaQuantityInfo stated);

/* The name that a quantity shares with its siblings, which measure the same thing on another model
 * or arm: its last key without the arm. `arm_words` is a set of words known to name arms. */
char *ra_infer_family(const char *const *path, GHashTable *arm_words);
