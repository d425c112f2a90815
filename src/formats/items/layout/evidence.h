/* Decides whether the rows of a table are answers to questions. In a leaderboard, a sweep or a
 * report of tests each row matters by itself, and a mean would hide the loss of one. */
#pragma once

#include "formats/items/layout/table.h"

typedef enum {
    RA_NOT_ITEMS,
    RA_PROBABLY_NOT_ITEMS,
    RA_PROBABLY_ITEMS,
    RA_SURELY_ITEMS,
} RaItemEvidence;

/* The table's roles must have been assigned. */
RaItemEvidence ra_item_evidence(const RaItemTable *table);
