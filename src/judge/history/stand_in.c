#include "judge/history/stand_in.h"

/* Rows from different runs also differ in fields such as the build, which must stay out of names.
 */
static const RaRow *copy_row(RaRun *run, const RaNaming *naming, const RaRow *row)
{
    g_autofree RaField *shown = g_new(RaField, row->field_count + 1);
    guint count = 0;
    for (guint i = 0; i < row->field_count; i++)
        if (ra_naming_shows(naming, row->table, row->fields[i].key))
            shown[count++] = row->fields[i];
    return ra_run_row(run, row->table, shown, count);
}

RaQuantity *ra_add_stand_in(RaRun *run, const RaTimeline *timeline, const RaSeries *series,
                            double value)
{
    const RaQuantity *latest = series->latest;
    RaKey key = latest->key;
    key.row = key.row ? copy_row(run, timeline->naming, key.row) : NULL;
    RaQuantity *quantity = ra_run_quantity_for_key(run, &key, NULL);
    if (!quantity)
        return NULL;
    ra_quantity_set_value(quantity, value);
    quantity->info = latest->info;
    quantity->info.unit = ra_run_intern(run, series->unit);
    quantity->total = latest->total;
    quantity->is_incidental = latest->is_incidental;
    if (latest->origin)
        ra_run_set_origin(run, quantity, *latest->origin);
    return quantity;
}

void ra_take_history_findings(RaVerdict *verdict, RaStore *store, RaTimeline *timeline)
{
    ra_findings_move(verdict->findings, store->findings);
    ra_findings_move(verdict->findings, timeline->findings);
}
