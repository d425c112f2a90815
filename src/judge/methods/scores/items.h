/* Pairs the items of two scores by id. Equal totals can hide many items whose outcome changed. */
#pragma once

#include "judge/methods/scores/score_change.h"

typedef struct {
    guint count;      /* of the items that both scores have */
    guint unmatched;  /* the items that only one of them has, or that ask different questions */
    guint unanswered; /* the items that both list, but only one has an outcome for */
    double missing_answers; /* to items that one run answered less often, unless it did so to all */
    bool are_binary;        /* every outcome is 0 or 1 */
    GPtrArray *lower;  /* the ids of the items whose outcome fell, sorted; borrowed from the runs */
    GPtrArray *higher; /* and of those whose outcome rose */
    double first_mean; /* of the paired items */
    RaScoreChange change;
    double difference;   /* in the mean outcome */
    RaInterval interval; /* a 95% interval for that */
    double p;            /* two-sided, with no correction for other quantities */
} RaItemPairs;

/* NULL if either score has no items. */
RaItemPairs *ra_pair_items(const RaQuantity *first, const RaQuantity *second);
void ra_item_pairs_free(RaItemPairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaItemPairs, ra_item_pairs_free)

/* How many outcomes changed. `pairs` may be NULL. */
guint ra_item_pairs_changed(const RaItemPairs *pairs);
