/* Takes row fields from the end of a file's path, by a --fields pattern such as
 * {engine}/load{load}.json. */
#pragma once

#include "formats/merge/part.h"
#include "readers/folder/listing.h"

typedef struct RaPathPattern RaPathPattern;

RaPathPattern *ra_path_pattern_new(const char *text, GError **error) RA_MUST_CHECK;
void ra_path_pattern_free(RaPathPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPathPattern, ra_path_pattern_free)

bool ra_path_pattern_matches(const RaPathPattern *pattern, const RaFileEntry *entry);

/* If the pattern matches `entry`, sets the path fields and the series of its `part`. */
void ra_path_pattern_apply(const RaPathPattern *pattern, const RaFileEntry *entry, RaPart *part);
