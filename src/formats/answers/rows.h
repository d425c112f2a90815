/* Reads a table that may hold the items of a score, generated answers, or both. */
#pragma once

#include "formats/items/target.h"

/* `records` is an array of RaLocatedValue. Sets `*is_read` to false if each row is still to be read
 * for its quantities. */
bool ra_answers_read_rows(RaItemsTarget target, const GArray *records, bool *is_read,
                          GError **error) RA_MUST_CHECK;
