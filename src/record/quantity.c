#include "record/quantity.h"

#include "stats/summary.h"

#include <math.h>

const char *const ra_suite_role_words[] = {"task", "subtotal", "total", NULL};

void ra_quantity_free(RaQuantity *quantity)
{
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++)
        g_free(ra_quantity_launch(quantity, i)->samples);
    g_clear_pointer(&quantity->launches, g_array_unref);
    g_clear_pointer(&quantity->items, g_array_unref);
    g_clear_pointer(&quantity->chunks, g_array_unref);
    g_free(quantity->origin);
    g_free((void *)quantity->key.path);
    g_free(quantity);
}

void ra_quantity_set_value(RaQuantity *quantity, double value)
{
    quantity->value = value;
    quantity->recorded = true;
}

double ra_samples_mean(const double *samples, guint count, RaWithin *within)
{
    *within = (RaWithin){.sd = NAN, .count = count > 1 ? count : 0};
    if (count == 1)
        return samples[0];
    for (guint i = 0; i < count; i++)
        if (!isfinite(samples[i]))
            return NAN;
    within->sd = ra_sd(samples, count);
    return ra_mean(samples, count);
}

RaLaunch *ra_quantity_add_launch(RaQuantity *quantity, guint round, const double *samples,
                                 guint count)
{
    guint index = ra_quantity_launch_count(quantity);
    g_assert(count > 0 && round >= ra_quantity_next_round(quantity));
    if (!quantity->launches)
        quantity->launches = g_array_new(FALSE, FALSE, sizeof(RaLaunch));
    RaLaunch launch = {.round = round};
    launch.value = ra_samples_mean(samples, count, &launch.within);
    if (count > 1)
        launch.samples = g_memdup2(samples, count * sizeof *samples);
    g_array_append_val(quantity->launches, launch);
    return &g_array_index(quantity->launches, RaLaunch, index);
}

void ra_quantity_add_item(RaQuantity *quantity, RaItem item)
{
    if (!quantity->items)
        quantity->items = g_array_new(FALSE, FALSE, sizeof(RaItem));
    g_array_append_val(quantity->items, item);
}

guint ra_quantity_launch_count(const RaQuantity *quantity)
{
    return quantity->launches ? quantity->launches->len : 0;
}

const RaLaunch *ra_quantity_launch(const RaQuantity *quantity, guint index)
{
    return &g_array_index(quantity->launches, RaLaunch, index);
}

guint ra_quantity_next_round(const RaQuantity *quantity)
{
    guint count = ra_quantity_launch_count(quantity);
    return count > 0 ? ra_quantity_launch(quantity, count - 1)->round + 1 : 0;
}

GArray *ra_quantity_launch_values(const RaQuantity *quantity)
{
    guint count = ra_quantity_launch_count(quantity);
    GArray *values = g_array_sized_new(FALSE, FALSE, sizeof(double), MAX(count, 1));
    for (guint i = 0; i < count; i++)
        g_array_append_val(values, ra_quantity_launch(quantity, i)->value);
    if (count == 0)
        g_array_append_val(values, quantity->value);
    return values;
}

bool ra_quantity_is_finite(const RaQuantity *quantity)
{
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++)
        if (!isfinite(ra_quantity_launch(quantity, i)->value))
            return false;
    return isfinite(quantity->value);
}

RaWithin ra_quantity_within(const RaQuantity *quantity)
{
    RaSpread pooled = {0};
    guint count = 0;
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++) {
        RaWithin within = ra_quantity_launch(quantity, i)->within;
        if (!isfinite(within.sd))
            continue;
        pooled = ra_spread_pool(pooled, (RaSpread){within.sd, fmax(within.count - 1.0, 1)});
        count = MAX(count, within.count);
    }
    return pooled.df > 0 ? (RaWithin){pooled.sigma, count} : quantity->within;
}

bool ra_quantity_launches_differ(const RaQuantity *quantity)
{
    for (guint i = 1; i < ra_quantity_launch_count(quantity); i++)
        if (ra_quantity_launch(quantity, i)->value != ra_quantity_launch(quantity, 0)->value)
            return true;
    return false;
}

bool ra_quantity_next_pair(const RaQuantity *first, const RaQuantity *second, RaRoundPair *pair)
{
    while (pair->next_first < ra_quantity_launch_count(first) &&
           pair->next_second < ra_quantity_launch_count(second)) {
        pair->first = ra_quantity_launch(first, pair->next_first);
        pair->second = ra_quantity_launch(second, pair->next_second);
        pair->next_first += pair->first->round <= pair->second->round;
        pair->next_second += pair->second->round <= pair->first->round;
        if (pair->first->round == pair->second->round)
            return true;
    }
    return false;
}
