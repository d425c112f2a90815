#include "judge/compare/ranking.h"

#include "judge/compare/quantity.h"
#include "judge/compare/unpaired.h"

#include <math.h>

static RaPairResult test_pair(const RaComparedQuantity *quantity, const RaPairedUnits *units,
                              guint first, guint second, bool needs_interval)
{
    return units ? ra_test_units(units, first, second,
                                 needs_interval ? quantity->results[first].value : NAN)
                 : ra_test_unpaired(quantity, first, second);
}

static void set_changes(const RaComparison *comparison, RaComparedQuantity *quantity,
                        const RaPairedUnits *units)
{
    double base = quantity->results[comparison->baseline].value;
    for (guint system = 0; system < comparison->system_count && isnormal(base); system++) {
        RaSystemResult *result = &quantity->results[system];
        result->change = (result->value - base) / fabs(base);
        if (system != comparison->baseline && !isnan(result->value))
            result->change_interval =
                test_pair(quantity, units, comparison->baseline, system, true).change;
        /* The values are over different items, so only those that both have show a change. */
        if (quantity->has_other_items && system != comparison->baseline)
            result->change = (result->change_interval.low + result->change_interval.high) / 2;
    }
}

static bool is_ahead(const RaComparedQuantity *quantity, guint system, guint other)
{
    const RaSystemResult *own = &quantity->results[system];
    const RaSystemResult *rival = &quantity->results[other];
    return quantity->has_other_items && own->rank.best != rival->rank.best
               ? own->rank.best < rival->rank.best
               : ra_is_better(quantity, own->value, rival->value);
}

static void mark_best(RaComparedQuantity *quantity, const GArray *ranked)
{
    RaSystemResult *results = quantity->results;
    guint best = g_array_index(ranked, guint, 0);
    for (guint i = 1; i < ranked->len; i++)
        if (is_ahead(quantity, g_array_index(ranked, guint, i), best))
            best = g_array_index(ranked, guint, i);
    for (guint i = 0; i < ranked->len; i++) {
        RaSystemResult *result = &results[g_array_index(ranked, guint, i)];
        result->is_best = result->value == results[best].value;
        result->ties_with_best = true;
    }
    for (guint i = 0; i < quantity->wins->len; i++) {
        RaMatch win = g_array_index(quantity->wins, RaMatch, i);
        if (win.winner == best)
            results[win.loser].ties_with_best = results[win.loser].is_best;
    }
}

static void set_ranks(RaComparedQuantity *quantity, const RaPairedUnits *units,
                      const GArray *ranked, guint system_count)
{
    for (guint i = 0; i < ranked->len; i++) {
        for (guint j = i + 1; j < ranked->len; j++) {
            guint first = g_array_index(ranked, guint, i);
            guint second = g_array_index(ranked, guint, j);
            RaPairResult result = test_pair(quantity, units, first, second, false);
            bool second_wins = ra_is_better(quantity, result.direction, 0);
            RaMatch match = {second_wins ? second : first, second_wins ? first : second,
                             isnan(result.p) ? 1 : result.p};
            g_array_append_val(quantity->wins, match);
        }
    }
    g_autofree RaRankRange *ranks = g_new0(RaRankRange, system_count);
    ra_rank_systems(quantity->wins, ranked->len, ranks);
    for (guint system = 0; system < system_count; system++)
        quantity->results[system].rank = ranks[system];
    mark_best(quantity, ranked);
}

void ra_rank_quantity(const RaComparison *comparison, RaComparedQuantity *quantity)
{
    guint system_count = comparison->system_count;
    g_autoptr(RaPairedUnits) units = ra_pair_units(comparison, quantity);
    quantity->basis = units ? units->basis : ra_unpaired_basis(quantity, system_count);
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint system = 0; system < system_count; system++) {
        RaSystemResult *result = &quantity->results[system];
        if (isnan(result->value))
            continue;
        g_array_append_val(ranked, system);
        /* A perplexity keeps the error that its program printed, which readers will look for. */
        if (!units || units->basis == RA_BY_CHUNKS)
            result->interval = ra_stated_interval(quantity, system);
        if (units && isnan(result->interval.low))
            result->interval = ra_units_interval(units, system, result->value);
    }
    quantity->has_other_items = units && units->basis == RA_BY_ITEMS && ra_units_differ(units);
    if (quantity->has_other_scales)
        return;
    set_changes(comparison, quantity, units);
    if (ranked->len >= 2 && quantity->info.better != RA_BETTER_UNKNOWN)
        set_ranks(quantity, units, ranked, system_count);
}
