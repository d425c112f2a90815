/* What the files of one run say about its circumstances. */
#pragma once

#include "formats/merge/part.h"

/* Enough context keys to tell apart all the RaPart in `parts` that have one format and differ, the
 * model first. Files that differ in one thing often differ in hundreds that follow from it. */
GPtrArray *ra_merge_telling_keys(const GPtrArray *parts);

/* Gives `run` the times, status, failures and context of the parts. `told_apart` has a set for
 * each part, of the keys that its rows show in their names. Where other fields differ, the value
 * lists each with the tests that it holds for, so that a change in any of them shows. */
void ra_merge_context(RaRun *run, const RaPart *parts, guint count, GHashTable **told_apart);
