/* Merges the generated answers of several files. */
#pragma once

#include "formats/merge/part.h"

/* Files that answer different questions add up. Those that answer the same ones are repeats, which
 * get a label, or else stay apart by a longer task. Call it while the parts have their notes. */
void ra_merge_answers(RaRun *run, const RaPart *parts, guint count);
