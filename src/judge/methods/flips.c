/* Equal totals can hide many items whose outcome changed. */
#include "judge/methods/flips.h"

#include "base/text.h"
#include "judge/modes/steps.h"
#include "judge/phrase.h"

#include <math.h>

/* Some files list only the items that failed. The rest are then known to be right. */
static bool lists_only_failures(const RaQuantity *quantity)
{
    guint count = quantity->items ? quantity->items->len : 0;
    for (guint i = 0; i < count; i++)
        if (g_array_index(quantity->items, RaItem, i).outcome != 0)
            return false;
    return count == quantity->total - quantity->passed;
}

static void pair_item(RaFlips *flips, GArray *differences, const char *id, double before,
                      double after)
{
    if (!isfinite(before) || !isfinite(after)) {
        flips->unmatched += isfinite(before) || isfinite(after);
        return;
    }
    flips->count++;
    flips->first_mean += (before - flips->first_mean) / flips->count;
    flips->are_binary &= (before == 0 || before == 1) && (after == 0 || after == 1);
    double difference = after - before;
    if (difference == 0)
        return;
    g_ptr_array_add(difference < 0 ? flips->lower : flips->higher, (char *)id);
    g_array_append_val(differences, difference);
}

/* `unlisted` is the outcome of an item that a quantity does not list. */
static void pair_items(RaFlips *flips, GArray *differences, const GArray *first,
                       const GArray *second, double unlisted)
{
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; first && i < first->len; i++) {
        RaItem *item = &g_array_index(first, RaItem, i);
        g_hash_table_insert(waiting, (char *)item->id, item);
    }
    for (guint i = 0; second && i < second->len; i++) {
        const RaItem *item = &g_array_index(second, RaItem, i);
        const RaItem *partner = g_hash_table_lookup(waiting, item->id);
        pair_item(flips, differences, item->id, partner ? partner->outcome : unlisted,
                  item->outcome);
        g_hash_table_remove(waiting, item->id);
    }
    for (guint i = 0; first && i < first->len; i++) {
        const RaItem *item = &g_array_index(first, RaItem, i);
        if (g_hash_table_remove(waiting, item->id))
            pair_item(flips, differences, item->id, item->outcome, unlisted);
    }
}

/* Pairs two quantities' items by id. NULL if either has none. */
static RaFlips *flips_between(const RaQuantity *first, const RaQuantity *second)
{
    bool only_failures = lists_only_failures(first) && lists_only_failures(second) &&
                         first->total == second->total && first->total <= G_MAXINT &&
                         (first->passed > 0 || second->passed > 0);
    if (only_failures ? !first->items && !second->items : !first->items || !second->items)
        return NULL;
    RaFlips *flips = g_new(RaFlips, 1);
    *flips = (RaFlips){
        .are_binary = true,
        .lower = g_ptr_array_new(),
        .higher = g_ptr_array_new(),
    };
    g_autoptr(GArray) differences = g_array_new(FALSE, FALSE, sizeof(double));
    pair_items(flips, differences, first->items, second->items, only_failures ? 1 : NAN);
    if (only_failures) {
        flips->unmatched += flips->count > first->total;
        flips->count = (guint)first->total;
        flips->first_mean = first->passed / first->total;
    }
    g_ptr_array_sort(flips->lower, ra_text_compare);
    g_ptr_array_sort(flips->higher, ra_text_compare);
    if (flips->count > 0)
        flips->test =
            flips->are_binary
                ? ra_test_paired_shares(flips->lower->len, flips->higher->len, flips->count)
                : ra_test_paired_outcomes((const double *)(void *)differences->data,
                                          differences->len, flips->count);
    return flips;
}

void ra_flips_free(RaFlips *flips)
{
    g_ptr_array_unref(flips->lower);
    g_ptr_array_unref(flips->higher);
    g_free(flips);
}

static guint count_flips(const RaFlips *flips)
{
    return flips->lower->len + flips->higher->len;
}

/* Of several later runs, the one that is furthest from the first speaks for the row. */
static void find_row_flips(const RaVerdict *verdict, RaAlignedQuantity *row)
{
    for (guint run = 1; run < verdict->run_count && row->in_run[0]; run++) {
        RaFlips *flips = row->in_run[run] ? flips_between(row->in_run[0], row->in_run[run]) : NULL;
        if (!flips)
            continue;
        flips->run = run;
        RaFlips *kept = row->flips;
        bool is_further =
            !kept || (kept->unmatched == 0 &&
                      (flips->unmatched > 0 || count_flips(flips) > count_flips(kept)));
        row->flips = is_further ? flips : kept;
        if (kept)
            ra_flips_free(is_further ? kept : flips);
    }
}

double ra_flips_p(const RaFlips *flips)
{
    return fmin(1, 2 * fmin(flips->test.p_lower, flips->test.p_higher));
}

bool ra_has_flips(const RaAlignedQuantity *row)
{
    return row->flips && count_flips(row->flips) > 0;
}

void ra_find_flips(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->rows->len; i++)
        find_row_flips(verdict, verdict->rows->pdata[i]);
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, ra_has_flips);
    if (rows->len == 0)
        return;
    const RaAlignedQuantity *most = rows->pdata[0];
    for (guint i = 1; i < rows->len; i++)
        if (count_flips(((const RaAlignedQuantity *)rows->pdata[i])->flips) >
            count_flips(most->flips))
            most = rows->pdata[i];
    const RaFlips *flips = most->flips;
    ra_verdict_add_finding(
        verdict, "items_flipped", RA_PASS, rows,
        "In %s, %u of %s changed from %s to %s (%u down, %u up)%s.%s", most->name,
        count_flips(flips), ra_phrase_count(verdict, flips->count, "item", "items"),
        ra_verdict_run_label(verdict, 0), ra_verdict_run_label(verdict, flips->run),
        flips->lower->len, flips->higher->len,
        most->abs_diff == 0 ? ", although the totals agree" : "",
        rows->len == 1 ? ""
                       : ra_verdict_printf(verdict, " Items changed in %s too.",
                                           ra_phrase_count(verdict, rows->len - 1, "other quantity",
                                                           "other quantities")));
}
