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

double ra_comparison_margin(const RaComparison *row)
{
    return fmax(row->terms.relative * fabs(row->scale), row->terms.absolute);
}

double ra_comparison_slope(const RaComparison *row, double value)
{
    if (row->logarithmic)
        return 1 / fabs(value);
    double scale = row->scale != 0 ? fabs(row->scale) : row->abs_diff;
    return scale > 0 ? 1 / scale : 1;
}

double ra_comparison_position(const RaComparison *row, double value)
{
    return row->logarithmic ? log(fabs(value)) : value * ra_comparison_slope(row, value);
}

double ra_comparison_axis_margin(const RaComparison *row)
{
    return ra_comparison_margin(row) * ra_comparison_slope(row, row->scale);
}

bool ra_comparison_launches_differ(const RaComparison *row)
{
    for (guint i = 0; i < row->usable_count; i++)
        if (ra_quantity_launches_differ(row->usable[i]))
            return true;
    return false;
}

void ra_comparison_extremes(const RaComparison *row, guint *first, guint *second)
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

double ra_comparison_worsening(const RaComparison *row, double difference)
{
    if (!row->meaning.better)
        return fabs(difference);
    return row->meaning.better == RA_BETTER_LOWER ? difference : -difference;
}

double ra_comparison_share(const RaComparison *row, double difference)
{
    if (difference == 0)
        return 0;
    return row->scale != 0 ? difference / fabs(row->scale) : NAN;
}

double ra_comparison_size(const RaComparison *row)
{
    return isfinite(row->change.estimate) ? fabs(row->change.estimate) : row->rel_diff;
}

bool ra_comparison_is_bounded(const RaComparison *row)
{
    double worst = fmax(ra_comparison_worsening(row, row->interval.low),
                        ra_comparison_worsening(row, row->interval.high));
    return worst * fabs(row->scale) <= ra_comparison_margin(row);
}

bool ra_comparison_counts(const RaComparison *row)
{
    return row->terms.advisory != RA_YES;
}

int ra_comparison_order(const void *left, const void *right)
{
    return strcmp((*(RaComparison *const *)left)->name, (*(RaComparison *const *)right)->name);
}
