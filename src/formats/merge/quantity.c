#include "formats/merge/quantity.h"

#include <math.h>

static void add_launch(RaQuantity *merged, guint round, const RaLaunch *launch)
{
    if (launch->samples)
        ra_quantity_add_launch(merged, round, launch->samples, launch->within.count);
    else
        ra_quantity_add_launch(merged, round, &launch->value, 1)->within = launch->within;
}

void ra_merge_copy(RaRun *run, RaQuantity *merged, const RaQuantity *from,
                   const RaQuantity *item_source)
{
    merged->info = from->info;
    merged->info.unit = ra_run_intern(run, from->info.unit);
    merged->recorded = from->recorded;
    merged->value = from->value;
    merged->within = from->within;
    merged->stderr_ = from->stderr_;
    merged->interval[0] = from->interval[0];
    merged->interval[1] = from->interval[1];
    g_clear_pointer(&merged->chunks, g_array_unref);
    merged->chunks = item_source->chunks ? g_array_copy(item_source->chunks) : NULL;
    merged->is_incidental = from->is_incidental;
    merged->passed = item_source->passed;
    merged->total = item_source->total;
    merged->suite = (RaSuitePlace){ra_run_intern(run, from->suite.name), from->suite.role};
    if (from->origin)
        ra_run_set_origin(run, merged, *from->origin);
    for (guint i = 0; i < ra_quantity_launch_count(from); i++)
        add_launch(merged, ra_quantity_launch(from, i)->round, ra_quantity_launch(from, i));
    const GArray *items = item_source->items;
    for (guint i = 0; items && i < items->len; i++) {
        RaItem item = g_array_index(items, RaItem, i);
        item.id = ra_run_intern(run, item.id);
        item.cluster = ra_run_intern(run, item.cluster);
        item.question = ra_run_intern(run, item.question);
        ra_quantity_add_item(merged, item);
    }
}

bool ra_merge_move(RaRun *run, RaQuantity *from, const RaKey *key, GError **error)
{
    const RaRow *row = key->row;
    RaKey own = {key->path, row ? ra_run_row(run, row->table, row->fields, row->field_count) : NULL,
                 key->arm};
    guint count = run->quantities->len;
    RaQuantity *quantity = ra_run_quantity_for_key(run, &own, error);
    if (!quantity)
        return false;
    if (run->quantities->len == count)
        return ra_fail(error, "two results are both named \"%s\"", quantity->base_name);
    GArray *items = g_steal_pointer(&from->items);
    ra_merge_copy(run, quantity, from, from);
    quantity->items = items;
    return true;
}

/* Adds the launches of `from` after those of `merged`, or its value if it has none. */
static void append_launches(RaQuantity *merged, const RaQuantity *from)
{
    guint next = ra_quantity_next_round(merged);
    guint count = ra_quantity_launch_count(from);
    for (guint i = 0; i < count; i++)
        add_launch(merged, next++, ra_quantity_launch(from, i));
    if (count == 0 || !isfinite(from->value))
        add_launch(merged, next, &(RaLaunch){.value = from->value, .within = from->within});
}

/* Chunks of different counts are of different texts, and cannot be averaged. */
static void average_chunks(RaQuantity *merged, const GArray *added, double weight)
{
    if (merged->chunks && (!added || added->len != merged->chunks->len))
        g_clear_pointer(&merged->chunks, g_array_unref);
    for (guint i = 0; merged->chunks && i < merged->chunks->len; i++) {
        double *loss = &g_array_index(merged->chunks, double, i);
        *loss += weight * (g_array_index(added, double, i) - *loss);
    }
}

bool ra_merge_repeat(RaQuantity *merged, const RaQuantity *from, GError **error)
{
    if (merged->info.unit && from->info.unit && !g_str_equal(merged->info.unit, from->info.unit))
        return ra_fail(error, "%s is given in %s here, and in %s in another file",
                       merged->base_name, from->info.unit, merged->info.unit);
    if (merged->recorded && (!merged->launches || !isfinite(merged->value)))
        append_launches(merged, &(RaQuantity){.value = merged->value, .within = merged->within});
    guint earlier_launches = ra_quantity_launch_count(merged);
    append_launches(merged, from);
    merged->recorded = false;
    merged->within = (RaWithin){.sd = NAN};

    /* These are means over the launches, like the value itself. */
    double weight = 1 - (double)earlier_launches / ra_quantity_launch_count(merged);
    merged->passed += weight * (from->passed - merged->passed);
    for (size_t i = 0; i < G_N_ELEMENTS(merged->interval); i++)
        merged->interval[i] += weight * (from->interval[i] - merged->interval[i]);
    average_chunks(merged, from->chunks, weight);
    if (merged->total != from->total)
        merged->passed = merged->total = NAN;
    return true;
}
