#include "report/rows.h"

#include "base/number.h"

#include <math.h>

static int urgency(const RaAlignedQuantity *row)
{
    if (row->outcome == RA_PASS)
        return row->change.improved ? RA_PASS : RA_PASS + 2;
    if (!ra_affects_decision(row))
        return RA_PASS + 1;
    return row->outcome == RA_DIVERGED ? RA_SHIFTED : (int)row->outcome;
}

bool ra_row_matters(const RaAlignedQuantity *row)
{
    return urgency(row) <= RA_PASS + 1;
}

static int compare_urgency(const void *left, const void *right)
{
    const RaAlignedQuantity *a = *(RaAlignedQuantity *const *)left;
    const RaAlignedQuantity *b = *(RaAlignedQuantity *const *)right;
    if (urgency(a) != urgency(b) || !ra_row_matters(a))
        return urgency(a) - urgency(b);
    double size_a = fmin(ra_aligned_size(a), INFINITY);
    double size_b = fmin(ra_aligned_size(b), INFINITY);
    return (size_a < size_b) - (size_a > size_b);
}

GPtrArray *ra_rows_by_urgency(const RaVerdict *verdict)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, verdict->rows, NULL, NULL);
    g_ptr_array_sort(sorted, compare_urgency);
    return sorted;
}

static double direction(const RaAlignedQuantity *row)
{
    guint first = 0;
    guint second = 0;
    ra_aligned_extremes(row, &first, &second);
    return row->usable[second]->value < row->usable[first]->value ? -1 : 1;
}

double ra_row_change(const RaAlignedQuantity *row)
{
    if (isfinite(row->change.estimate))
        return row->change.estimate;
    return isfinite(row->rel_diff) ? direction(row) * row->rel_diff : NAN;
}

const char *ra_row_outcome(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    const char *remark = !ra_affects_decision(row) ? " (advisory)"
                         : row->change.improved    ? " (improved)"
                         : row->change.is_new      ? " (new)"
                                                   : "";
    const char *word = ra_decision_word(verdict->mode, row->outcome);
    return *remark ? ra_verdict_printf(verdict, "%s%s", word, remark) : word;
}

const char *ra_signed_percent(const RaVerdict *verdict, double share)
{
    if (!isfinite(share))
        return "n/a";
    if (fabs(share) >= 10)
        return ra_verdict_printf(verdict, "%c%s", share < 0 ? '-' : '+',
                                 ra_number_percent(fabs(share)).text);
    return fabs(share) < 5e-5
               ? "0.00%"
               : ra_verdict_printf(verdict, "%+.*f%%", fabs(share) < 0.1 ? 2 : 1, 100 * share);
}

const char *ra_row_interval(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    if (isnan(row->interval.low))
        return "";
    return ra_verdict_printf(verdict, "%s to %s", ra_signed_percent(verdict, row->interval.low),
                             ra_signed_percent(verdict, row->interval.high));
}

const char *ra_row_p(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    return isnan(row->p) ? "" : ra_verdict_printf(verdict, "%.2g", row->p);
}

const char *ra_row_difference(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    double change = ra_row_change(row);
    if (isnan(change))
        return row->usable_count < 2 ? "no pair" : row->scale == 0 ? "from zero" : "n/a";
    if (change == 0)
        return "0%";
    return fabs(change) < 1e-3 ? ra_verdict_printf(verdict, "%+.2g%%", 100 * change)
                               : ra_signed_percent(verdict, change);
}
