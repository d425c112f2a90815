/* People keep a summary beside their results: a Markdown table, or a few lines of text. What it
 * only restates must neither count twice nor stop a pass. What no other file has must not vanish.
 */
#pragma once

#include "formats/merge/part.h"
#include "readers/folder/listing.h"

/* `parts` has one element for each RaFileEntry of `entries`. Removes the restated metrics from the
 * entries that `may_restate`, and leaves out those that have nothing else. */
void ra_leave_out_restated(GArray *entries, RaPart *parts);
