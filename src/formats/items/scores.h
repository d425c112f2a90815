/* Turns a table of items into a score for each task and outcome, and means of its other numbers. */
#pragma once

#include "formats/items/layout/table.h"
#include "formats/items/target.h"

/* The table's roles must have been assigned. */
bool ra_item_scores_add(const RaItemsTarget *target, const RaItemTable *table,
                        GError **error) RA_MUST_CHECK;

/* Sets the value and the counts from the items. One that got no answer stays among them, so that
 * runs with different failures are still runs on the same items. */
void ra_items_summarise(RaQuantity *quantity);
