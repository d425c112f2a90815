#include "judge/core/quantity.h"

#include <math.h>
#include <string.h>

const char *const ra_test_words[] = {
    "",      "values",  "best_sample",      "typical_launch", "all_launches",
    "drift", "mcnemar", "item_differences", "counts",         "standard_errors",
    NULL};
const char *const ra_basis_words[] = {"declared", "measured", "expected", "assumed", NULL};
const char *const ra_noise_source_words[] = {
    "", "paired_rounds", "rounds", "pilots", "runs", "siblings", "record", "arms", "assumed", NULL,
};

double ra_aligned_margin(const RaAlignedQuantity *row)
{
    return fmax(row->criteria.relative * fabs(row->scale), row->criteria.absolute);
}

double ra_aligned_slope(const RaAlignedQuantity *row, double value)
{
    if (row->logarithmic)
        return 1 / fabs(value);
    double scale = row->scale != 0 ? fabs(row->scale) : row->abs_diff;
    return scale > 0 ? 1 / scale : 1;
}

double ra_aligned_position(const RaAlignedQuantity *row, double value)
{
    return row->logarithmic ? log(fabs(value)) : value * ra_aligned_slope(row, value);
}

double ra_aligned_axis_margin(const RaAlignedQuantity *row)
{
    return ra_aligned_margin(row) * ra_aligned_slope(row, row->scale);
}

bool ra_aligned_launches_differ(const RaAlignedQuantity *row)
{
    for (guint i = 0; i < row->usable_count; i++)
        if (ra_quantity_launches_differ(row->usable[i]))
            return true;
    return false;
}

void ra_aligned_extremes(const RaAlignedQuantity *row, guint *first, guint *second)
{
    guint lowest = 0;
    guint highest = row->usable_count - 1;
    for (guint i = 0; i < row->usable_count; i++) {
        if (row->usable[i]->value < row->usable[lowest]->value)
            lowest = i;
        if (row->usable[i]->value > row->usable[highest]->value)
            highest = i;
    }
    *first = MIN(lowest, highest);
    *second = MAX(lowest, highest);
}

double ra_aligned_worsening(const RaAlignedQuantity *row, double difference)
{
    if (!row->info.better)
        return fabs(difference);
    return row->info.better == RA_BETTER_LOWER ? difference : -difference;
}

double ra_aligned_share(const RaAlignedQuantity *row, double difference)
{
    if (difference == 0)
        return 0;
    return row->scale != 0 ? difference / fabs(row->scale) : NAN;
}

double ra_aligned_size(const RaAlignedQuantity *row)
{
    return isfinite(row->change.estimate) ? fabs(row->change.estimate) : row->rel_diff;
}

bool ra_aligned_is_bounded(const RaAlignedQuantity *row)
{
    double worst = fmax(ra_aligned_worsening(row, row->interval.low),
                        ra_aligned_worsening(row, row->interval.high));
    return worst * fabs(row->scale) <= ra_aligned_margin(row);
}

bool ra_affects_decision(const RaAlignedQuantity *row)
{
    return row->criteria.advisory != RA_YES;
}

int ra_aligned_order(const void *left, const void *right)
{
    return strcmp((*(RaAlignedQuantity *const *)left)->name,
                  (*(RaAlignedQuantity *const *)right)->name);
}
