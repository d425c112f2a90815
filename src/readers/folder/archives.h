/* Makes archives and compressed files look like the folders and files that they hold. */
#pragma once

#include "readers/folder/listing.h"

/* Replaces each archive in a listing with its files, and renames results.json.gz to results.json.
 * An archive that cannot be read becomes an invalid file. */
void ra_archives_unpack(GArray *entries);
