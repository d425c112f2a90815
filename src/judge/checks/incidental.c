/* A table of answers often has each answer's time too. Such a run is no benchmark, and its times
 * would miss a tolerance in most reruns. So they count only if they moved far beyond noise. */
#include "judge/checks/checks.h"

#include <math.h>

static bool is_set_aside(const RaAlignedQuantity *quantity)
{
    return quantity->is_set_aside;
}

/* Moves the quantities that `filter` accepts, and keeps both arrays sorted. */
static void move(GPtrArray *from, GPtrArray *to, RaQuantityFilter *filter)
{
    gsize count = 0;
    g_autofree RaAlignedQuantity **all = (RaAlignedQuantity **)g_ptr_array_steal(from, &count);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(filter(all[i]) ? to : from, all[i]);
    g_ptr_array_sort(to, ra_aligned_compare_names);
}

/* A rule that matches it, or --only, shows that the user wants it judged. */
static bool is_asked_for(const RaPolicy *policy, const RaAlignedQuantity *quantity)
{
    g_autoptr(GArray) globs = ra_glob_set_find(policy->rule_globs, quantity->name);
    return globs || g_hash_table_contains(policy->rules_by_name, quantity->name) ||
           ra_glob_set_size(policy->only) > 0;
}

void ra_set_aside_incidental(RaVerdict *verdict)
{
    bool has_any = false;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        for (guint run = 0; run < verdict->run_count; run++)
            quantity->is_set_aside |= quantity->in_run[run] && quantity->in_run[run]->is_incidental;
        quantity->is_set_aside = quantity->is_set_aside && !is_asked_for(verdict->policy, quantity);
        has_any |= quantity->is_set_aside;
    }
    if (has_any)
        move(verdict->quantities, verdict->ignored, is_set_aside);
}

static bool has_shifted(const RaAlignedQuantity *quantity)
{
    return quantity->is_set_aside && quantity->test.p <= RA_SIGNIFICANCE &&
           !quantity->is_within_tolerance;
}

static void report_changes(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < verdict->ignored->len; i++) {
        RaAlignedQuantity *quantity = verdict->ignored->pdata[i];
        if (quantity->is_set_aside && !quantity->is_within_tolerance &&
            isfinite(quantity->rel_diff))
            g_ptr_array_add(changed, quantity);
    }
    if (changed->len > 0)
        ra_verdict_add_finding(
            verdict, RA_FINDING_INCIDENTAL_CHANGE, changed,
            RA_ARGS(ra_arg_number("size", ra_largest_change(changed)->rel_diff)));
}

void ra_restore_shifted_incidental(RaVerdict *verdict)
{
    guint count = 0;
    guint shifted = 0;
    double least_p = 1;
    for (guint i = 0; i < verdict->ignored->len; i++) {
        const RaAlignedQuantity *quantity = verdict->ignored->pdata[i];
        count += quantity->is_set_aside;
        shifted += has_shifted(quantity);
        if (has_shifted(quantity))
            least_p = MIN(least_p, quantity->test.p);
    }
    /* Among many tasks, one must have moved further, or else a quarter of them must have. */
    if (shifted > 0 && (least_p * count <= RA_SIGNIFICANCE || 4 * shifted >= count))
        move(verdict->ignored, verdict->quantities, has_shifted);
    report_changes(verdict);
}
