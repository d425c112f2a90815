/* Reports the scores in which individual items changed. */
#include "judge/checks/checks.h"

static bool differs_more(const RaItemPairs *pairs, const RaItemPairs *than)
{
    return than->unmatched == 0 &&
           (pairs->unmatched > 0 || ra_item_pairs_changed(pairs) > ra_item_pairs_changed(than));
}

/* With several later runs, the one that differs most from the first run is kept. */
static void pair_items(const RaVerdict *verdict, RaAlignedQuantity *quantity)
{
    const RaQuantity *first = quantity->in_run[0];
    for (guint run = 1; run < verdict->run_count && first; run++) {
        RaItemPairs *pairs =
            quantity->in_run[run] ? ra_pair_items(first, quantity->in_run[run]) : NULL;
        if (pairs && (!quantity->items || differs_more(pairs, quantity->items))) {
            g_clear_pointer(&quantity->items, ra_item_pairs_free);
            quantity->items = pairs;
            quantity->items_run = run;
        } else {
            g_clear_pointer(&pairs, ra_item_pairs_free);
        }
    }
}

void ra_check_items(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    const RaAlignedQuantity *most_changed = NULL;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        pair_items(verdict, quantity);
        guint count = ra_item_pairs_changed(quantity->items);
        if (count > 0)
            g_ptr_array_add(changed, quantity);
        if (count > ra_item_pairs_changed(most_changed ? most_changed->items : NULL))
            most_changed = quantity;
    }
    if (!most_changed)
        return;
    const RaItemPairs *items = most_changed->items;
    ra_verdict_add_finding(
        verdict, RA_FINDING_ITEMS_FLIPPED, changed,
        RA_ARGS(ra_arg_text("name", most_changed->short_name),
                ra_arg_count("changed", ra_item_pairs_changed(items)),
                ra_arg_count("items", items->count), ra_arg_text("first", verdict->run_labels[0]),
                ra_run_arg(verdict, most_changed->items_run),
                ra_arg_count("down", items->lower->len), ra_arg_count("up", items->higher->len),
                ra_arg_flag("totals_agree", most_changed->abs_diff == 0),
                ra_arg_positive_count("others", changed->len - 1)));
}
