/* Merges the items of the repeats of scores. */
#pragma once

#include "record/run.h"

/* Whether two lists of RaItem have the same outcome for each id. Either may be NULL. */
bool ra_items_are_same(const GArray *left, const GArray *right);

typedef struct RaItemMerger RaItemMerger;

RaItemMerger *ra_item_merger_new(void);
void ra_item_merger_free(RaItemMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaItemMerger, ra_item_merger_free)

/* Adds a repeat, which gave `launches` of the launches of `merged`. `items` may be NULL, and is
 * borrowed. `merged` must already have a copy of its first repeat's items. */
void ra_item_merger_add(RaItemMerger *merger, RaQuantity *merged, const GArray *items,
                        guint launches);

/* Each outcome becomes the mean over the launches, as the score is, and the answers are added up.
 * Identical repeats change nothing, since they are one sample seen again. A score loses its items
 * unless all its repeats list the same ids. */
void ra_item_merger_apply(const RaItemMerger *merger);
