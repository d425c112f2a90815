/* Applies --include and --exclude. A glob with a slash matches a path from the top of the run's
 * directory, and any other glob matches at every depth. A folder stands for all that is in it. */
#pragma once

#include "formats/source.h"

/* Like ra_listing_new(), with the files in archives, and with those marked that --include and
 * --exclude leave out or ask for. */
GArray *ra_selection_list(const char *const *paths, const RaReadOptions *options,
                          GError **error) RA_MUST_CHECK;

/* Fails if a glob or the --fields pattern matches no file of any of the NULL-terminated `paths`.
 * One run is enough, since a stray file is often in only one of them. */
bool ra_selection_check(const char *const *paths, const RaReadOptions *options,
                        GError **error) RA_MUST_CHECK;
