/* Turns a table of items into a score for each task and outcome, and means of its other numbers. */
#pragma once

#include "formats/items/layout/table.h"
#include "formats/items/target.h"

/* The table's roles must have been assigned. */
bool ra_item_scores_add(const RaItemsTarget *target, const RaItemTable *table,
                        GError **error) RA_MUST_CHECK;
