/* The frozen rule: (max - min) / |scale| over the runs is at most the tolerance. */
#include "judge/modes/steps.h"

#include "base/number.h"

#include <float.h>
#include <math.h>

static RaInterval widen(RaInterval range, double value)
{
    return (RaInterval){fmin(range.low, value), fmax(range.high, value)};
}

static RaInterval range_of(const RaAlignedQuantity *row, bool with_launches)
{
    RaInterval range = {INFINITY, -INFINITY};
    for (guint i = 0; i < row->usable_count; i++) {
        const RaQuantity *quantity = row->usable[i];
        range = widen(range, quantity->value);
        for (guint j = 0; with_launches && j < ra_quantity_launch_count(quantity); j++)
            range = widen(range, ra_quantity_launch(quantity, j)->value);
    }
    return range;
}

/* The boundary is inclusive in decimal terms: 1 to 1.02 is 2%, though not in binary. */
bool ra_rule_allows(const RaAlignedQuantity *row, RaInterval range)
{
    double margin = ra_aligned_margin(row);
    double rounding = 2 * DBL_EPSILON * fmax(fmax(fabs(range.low), fabs(range.high)), margin);
    return range.high - range.low <= margin + (margin > 0 ? rounding : 0);
}

static void apply_range(RaAlignedQuantity *row, RaInterval range)
{
    row->abs_diff = row->usable_count >= 2 ? range.high - range.low : NAN;
    row->rel_diff = row->abs_diff == 0 ? 0 : row->abs_diff / fabs(row->scale);
    row->inside = row->usable_count < 2 || ra_rule_allows(row, range);
    row->pass = row->inside;
}

static void apply_rule(RaAlignedQuantity *row)
{
    const RaAlignedQuantity *scaled_by =
        row->arms.derivation == RA_DELTA ? row->arms.reference : row;
    row->scale = scaled_by->usable_count > 0 ? scaled_by->usable[0]->value : NAN;
    row->resolution = 1;
    for (guint i = 0; i < row->usable_count; i++)
        if (i == 0 || row->usable[i]->value != row->usable[0]->value)
            row->resolution = fmin(row->resolution, ra_number_resolution(row->usable[i]->value));
    RaInterval everything = range_of(row, true);
    row->logarithmic =
        row->arms.derivation != RA_DELTA && (everything.low > 0 || everything.high < 0);
    apply_range(row, range_of(row, false));
}

void ra_apply_rule(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->rows->len; i++)
        apply_rule(verdict->rows->pdata[i]);
    for (guint i = 0; i < verdict->ignored->len; i++)
        apply_rule(verdict->ignored->pdata[i]);
}

void ra_apply_rule_to_launches(RaAlignedQuantity *row)
{
    if (ra_aligned_launches_differ(row))
        apply_range(row, range_of(row, true));
}
