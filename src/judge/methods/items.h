/* Pairs the items of two scores by id. Equal totals can hide many items whose outcome changed. */
#pragma once

#include "record/quantity.h"
#include "stats/proportions.h"

typedef struct {
    guint count;       /* of the items that both scores have */
    guint unmatched;   /* the items that only one of them has */
    bool are_binary;   /* every outcome is 0 or 1 */
    GPtrArray *lower;  /* the ids of the items whose outcome fell, sorted; borrowed from the runs */
    GPtrArray *higher; /* and of those whose outcome rose */
    double first_mean;
    RaProportionTest test; /* of the mean outcome, with no correction for other quantities */
} RaItemPairs;

/* NULL if either score has no items. */
RaItemPairs *ra_pair_items(const RaQuantity *first, const RaQuantity *second);
void ra_item_pairs_free(RaItemPairs *pairs);

/* How many outcomes changed. `pairs` may be NULL. */
guint ra_item_pairs_changed(const RaItemPairs *pairs);

/* The two-sided p. For outcomes of 0 or 1, it is that of McNemar's exact test. */
double ra_item_pairs_p(const RaItemPairs *pairs);
