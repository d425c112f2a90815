#include "judge/rerun/reproduction.h"

#include <math.h>

void ra_reproduction_free(RaReproduction *reproduction)
{
    for (guint i = 0; i < reproduction->groups->len; i++) {
        const RaRunGroup *group = &g_array_index(reproduction->groups, RaRunGroup, i);
        ra_verdict_free(group->audit);
        g_ptr_array_unref(group->runs);
        g_ptr_array_unref(group->labels);
    }
    g_array_unref(reproduction->groups);
    g_array_unref(reproduction->claims);
    g_ptr_array_unref(reproduction->hardware);
    g_free(reproduction);
}

double ra_group_value(const RaRunGroup *group, const RaAlignedQuantity *quantity, bool is_repeat)
{
    guint count = group->runs->len / 2;
    g_autofree double *values = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        const RaQuantity *measured = quantity->in_run[is_repeat ? count + i : i];
        if (!measured || !isfinite(measured->value))
            return NAN;
        values[i] = measured->value;
    }
    return ra_mean(values, count);
}
