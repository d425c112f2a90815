/* Reads a table that has a row for each answer as scores with items. */
#pragma once

#include "formats/items/target.h"

typedef struct {
    bool is_read;
    bool has_outcomes; /* they were read as the items of a score */
    bool is_graded;    /* an outcome surely says how good each answer is */
} RaItemsReading;

/* `records` is an array of RaLocatedValue. If they are some other kind of table, it adds at most a
 * note to the run. With `takes_any`, rows that are not the items of a score are read too:
 * their times give incidental means, and no row gives a quantity of its own. */
bool ra_items_read(const RaItemsTarget *target, const GArray *records, bool takes_any,
                   RaItemsReading *reading, GError **error) RA_MUST_CHECK;

/* Whether a table of items was read into the run. */
bool ra_items_were_read(const RaRun *run);
