#include "report/text/urgency.h"

#include <math.h>

/* The ranks below these are the outcomes that block, in the order of RaDecision. */
enum { IMPROVED = RA_PASS, ADVISORY, STANDS_OUT, UNREMARKABLE };

static int rank(const RaAlignedQuantity *quantity)
{
    if (quantity->outcome == RA_PASS)
        return quantity->test.has_improved ? IMPROVED
               : quantity->test.stands_out ? STANDS_OUT
                                           : UNREMARKABLE;
    if (!ra_affects_decision(quantity))
        return ADVISORY;
    return quantity->outcome == RA_DIVERGED ? RA_SHIFTED : (int)quantity->outcome;
}

bool ra_is_notable(const RaAlignedQuantity *quantity)
{
    return rank(quantity) != UNREMARKABLE;
}

static int compare_urgency(const void *left, const void *right)
{
    const RaAlignedQuantity *a = *(RaAlignedQuantity *const *)left;
    const RaAlignedQuantity *b = *(RaAlignedQuantity *const *)right;
    if (rank(a) != rank(b) || !ra_is_notable(a))
        return rank(a) - rank(b);
    double size_a = fmin(ra_aligned_change_size(a), INFINITY); /* NaN sorts as the largest */
    double size_b = fmin(ra_aligned_change_size(b), INFINITY);
    return (size_a < size_b) - (size_a > size_b);
}

GPtrArray *ra_quantities_by_urgency(const RaVerdict *verdict)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, verdict->quantities, NULL, NULL);
    g_ptr_array_sort(sorted, compare_urgency);
    return sorted;
}
