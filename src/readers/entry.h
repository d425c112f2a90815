/* Reads one file of a run, or finds out why it has no results. */
#pragma once

#include "formats/merge/part.h"
#include "formats/source.h"
#include "readers/folder/listing.h"

/* Sets `entry->use`. Gives `part` a run if the file has results, is context or is a failure, and
 * otherwise leaves that NULL. Fails only for a file that the user named. */
bool ra_entry_read(RaFileEntry *entry, const RaReadOptions *options, RaPart *part,
                   GError **error) RA_MUST_CHECK;

/* Records that a file has no results, although others that are named like it have. */
void ra_entry_mark_empty(RaFileEntry *entry, RaPart *part);
