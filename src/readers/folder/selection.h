/* Applies --include and --exclude. A glob with a slash matches a path from the top of the run's
 * directory, and any other glob matches at every depth. A folder stands for all that is in it. */
#pragma once

#include "formats/source.h"

/* Marks the RaFileEntry in `entries` that the options leave out, or ask for by name. */
void ra_selection_apply(GArray *entries, const RaReadOptions *options);

/* Fails if a glob or the --fields pattern matches no file of any of the NULL-terminated `paths`.
 * One run is enough, since a stray file is often in only one of them. */
bool ra_selection_check(const char *const *paths, const RaReadOptions *options,
                        GError **error) RA_MUST_CHECK;
