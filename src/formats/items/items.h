/* Reads a table that has a row for each answer as scores with items. */
#pragma once

#include "formats/items/target.h"

/* `records` is an array of RaLocatedValue. Sets `*is_read` to false, and adds at most a note to the
 * run, if they are some other kind of table. */
bool ra_items_read(const RaItemsTarget *target, const GArray *records, bool *is_read,
                   GError **error) RA_MUST_CHECK;

/* Whether a table of items was read into the run. */
bool ra_items_were_read(const RaRun *run);
