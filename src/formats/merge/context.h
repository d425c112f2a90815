/* Merges the context of the files that make up one run. */
#pragma once

#include "formats/merge/part.h"

/* A short list of context keys that is enough to distinguish the RaPart in `parts` that have the
 * same format, with model keys first. Not every differing key is listed, because one changed
 * setting often changes hundreds of fields. The array borrows the keys. */
GPtrArray *ra_merge_distinguishing_keys(const GPtrArray *parts);

/* Merges the times, status, failures, notes and context of the parts into `run`. keys_in_names[i]
 * is the set of keys that appear in the quantity names of parts[i]; those are skipped. If the parts
 * disagree on another field, its value lists each part's value with a quantity that it applies to,
 * so that a change in any part is detected. */
void ra_merge_context(RaRun *run, const RaPart *parts, guint count, GHashTable **keys_in_names);
