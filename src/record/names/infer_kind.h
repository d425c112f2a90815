/* Guesses a quantity's kind, direction and family from its name. */
#pragma once

#include "record/names/quantity_info.h"

#include <glib.h>

/* The kind that one key or unit suggests, or RA_KIND_UNKNOWN. */
RaKind ra_infer_kind(const char *key);

/* Fills in the members of `stated` that are unknown, from the quantity's NULL-terminated path. What
 * is stated outranks the unit, and the unit outranks the name. A stated direction that contradicts
 * a well-known metric is a conflict, and the direction is then unknown. */
RaQuantityInfo ra_infer_info(const char *const *path, RaQuantityInfo stated);

/* The name of a quantity's family, which is its last key without the arm. Members of a family
 * measure the same thing on different models or arms. `arm_words` is a set of words that are known
 * to name arms. The caller frees the result. */
char *ra_infer_family(const char *const *path, GHashTable *arm_words);

/* Whether a last key such as "mean" needs the key above it to identify a family. */
bool ra_family_needs_parent(const char *key, GHashTable *arm_words);
