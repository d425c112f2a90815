#include "judge/compare/quantity.h"

#include <math.h>

const char *const ra_rank_basis_words[] = {
    "values",          "paired_items",     "paired_chunks", "paired_rounds",
    "standard_errors", "stated_intervals", "assumed_noise", NULL};

RaComparedQuantity *ra_compared_new(const char *name, RaQuantityInfo info, guint system_count)
{
    RaComparedQuantity *quantity = g_new(RaComparedQuantity, 1);
    *quantity = (RaComparedQuantity){.name = name,
                                     .short_name = name,
                                     .info = info,
                                     .results = g_new(RaSystemResult, system_count),
                                     .wins = g_array_new(FALSE, FALSE, sizeof(RaMatch))};
    for (guint i = 0; i < system_count; i++)
        quantity->results[i] = (RaSystemResult){.value = NAN,
                                                .unit_factor = 1,
                                                .interval = {NAN, NAN},
                                                .change = NAN,
                                                .change_interval = {NAN, NAN}};
    return quantity;
}

void ra_compared_free(RaComparedQuantity *quantity)
{
    g_clear_pointer(&quantity->parts, g_ptr_array_unref);
    g_array_unref(quantity->wins);
    g_free(quantity->results);
    g_free(quantity);
}

bool ra_are_told_apart(const RaComparedQuantity *quantity, guint first, guint second)
{
    for (guint i = 0; i < quantity->wins->len; i++) {
        RaMatch win = g_array_index(quantity->wins, RaMatch, i);
        if ((win.winner == first && win.loser == second) ||
            (win.winner == second && win.loser == first))
            return true;
    }
    return false;
}

bool ra_is_better(const RaComparedQuantity *quantity, double value, double other)
{
    return quantity->info.better == RA_BETTER_HIGHER  ? value > other
           : quantity->info.better == RA_BETTER_LOWER ? value < other
                                                      : false;
}

const RaQuantity *ra_first_measured(const RaComparedQuantity *quantity)
{
    const RaAlignedQuantity *aligned = quantity->aligned;
    return aligned && aligned->samples.count > 0 ? aligned->samples.of_run[0] : NULL;
}
