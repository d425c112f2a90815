/* A gate counts a change either way if it does not know which way is better. This says so, and
 * names the flag that settles it. */
#include "judge/checks/checks.h"

static bool changed_with_no_direction(const RaAlignedQuantity *quantity)
{
    return !quantity->info.better && ra_affects_decision(quantity) &&
           (quantity->test.outcome == RA_DIVERGED || quantity->test.outcome == RA_SHIFTED) &&
           quantity->outcome == quantity->test.outcome;
}

/* Such a change must not pass on a guess, but nothing shows that it is a regression. */
static bool may_have_improved(const RaAlignedQuantity *quantity)
{
    RaBetter moved = quantity->test.estimate > 0 ? RA_BETTER_HIGHER : RA_BETTER_LOWER;
    return changed_with_no_direction(quantity) && quantity->info.likely == moved &&
           quantity->criteria.exact != RA_YES;
}

static bool has_conflict(const RaAlignedQuantity *quantity)
{
    return changed_with_no_direction(quantity) && quantity->info.better_source == RA_FROM_CONFLICT;
}

static bool has_no_cue(const RaAlignedQuantity *quantity)
{
    return changed_with_no_direction(quantity) && !has_conflict(quantity);
}

static void add_note(RaVerdict *verdict, RaFindingCode code, RaQuantityFilter *filter)
{
    g_autoptr(GPtrArray) quantities = ra_verdict_select(verdict, filter);
    if (quantities->len > 0)
        ra_verdict_add_finding(verdict, code, quantities, NULL);
}

void ra_check_directions(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) undecided = ra_verdict_select(verdict, may_have_improved);
    for (guint i = 0; i < undecided->len; i++)
        ((RaAlignedQuantity *)undecided->pdata[i])->outcome = RA_INCOMPLETE;
    if (undecided->len > 0)
        ra_verdict_fail_quantities(verdict, RA_FINDING_DIRECTION_NEEDED, undecided, NULL);
    add_note(verdict, RA_FINDING_DIRECTION_UNKNOWN, has_no_cue);
    add_note(verdict, RA_FINDING_DIRECTION_CONFLICT, has_conflict);
}
