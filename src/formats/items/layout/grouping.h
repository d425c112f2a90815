/* Finds which rows answer the same question. */
#pragma once

#include "formats/items/layout/table.h"

/* Sets `groups` and `items`. An undecided column becomes a label if it explains why ids repeat. */
void ra_item_rows_group(RaItemTable *table);
