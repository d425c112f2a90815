/* Names the items of a table, and puts its rows in an order that the file's order does not affect.
 */
#pragma once

#include "formats/items/layout/table.h"
#include "record/run.h"

typedef struct {
    guint row;
    guint group; /* the rank of its task and labels */
    /* The run owns the strings, and equal ones are the same pointer. */
    const char *id; /* "" if the row has none */
    const char *cluster;
    const char *question; /* a digest of its text, or NULL */
} RaItemRow;

/* A new array of RaItemRow, sorted by group, id and cluster. */
GArray *ra_item_rows_in_order(const RaItemTable *table, RaRun *run);
