#include "report/comparison/view/sweep.h"

#include "base/number.h"
#include "judge/compare/quantity.h"

#include <math.h>
#include <string.h>

enum { MIN_STEPS = 3 };

static void free_sweep(void *pointer)
{
    RaSweep *sweep = pointer;
    g_free(sweep->name);
    g_array_unref(sweep->steps);
    g_free(sweep);
}

/* Whether the quantity's short name tells it from its siblings by this field. */
static bool shows_field(const RaComparedQuantity *quantity, const RaField *field)
{
    g_autofree char *text = g_strdup_printf("%s=", ra_context_short_key(field->key));
    for (const char *at = quantity->short_name; (at = strstr(at, text)); at++)
        if (at > quantity->short_name && strchr("[,", at[-1]))
            return true;
    return false;
}

static char *name_without(const RaComparedQuantity *quantity, const RaQuantity *measured,
                          const RaField *setting)
{
    GString *name = g_string_new(measured->base_name);
    guint count = 0;
    for (guint i = 0; i < measured->key.row->field_count; i++) {
        const RaField *field = &measured->key.row->fields[i];
        if (field != setting && shows_field(quantity, field))
            g_string_append_printf(name, "%c%s=%s", count++ ? ',' : '[',
                                   ra_context_short_key(field->key), field->value);
    }
    return g_string_free(g_string_append(name, count ? "]" : ""), FALSE);
}

static void add_steps(const RaComparedQuantity *quantity, GPtrArray *sweeps, GHashTable *by_key)
{
    const RaQuantity *measured = ra_first_measured(quantity);
    const RaRow *row = measured ? measured->key.row : NULL;
    for (guint i = 0; row && i < row->field_count; i++) {
        const RaField *field = &row->fields[i];
        RaSweepStep step = {.quantity = quantity};
        if (!shows_field(quantity, field) || !ra_number_parse(field->value, &step.setting) ||
            !isfinite(step.setting))
            continue;
        g_autofree char *name = name_without(quantity, measured, field);
        g_autofree char *key = g_strconcat(field->key, "\n", name, NULL);
        RaSweep *sweep = g_hash_table_lookup(by_key, key);
        if (!sweep) {
            sweep = g_new(RaSweep, 1);
            *sweep = (RaSweep){g_steal_pointer(&name), ra_context_short_key(field->key),
                               g_array_new(FALSE, FALSE, sizeof(RaSweepStep))};
            g_ptr_array_add(sweeps, sweep);
            g_hash_table_insert(by_key, g_steal_pointer(&key), sweep);
        }
        g_array_append_val(sweep->steps, step);
    }
}

static int by_setting(const void *left, const void *right)
{
    double difference =
        ((const RaSweepStep *)left)->setting - ((const RaSweepStep *)right)->setting;
    return (difference > 0) - (difference < 0);
}

GPtrArray *ra_find_sweeps(const RaComparison *comparison)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < comparison->quantities->len; i++)
        add_steps(comparison->quantities->pdata[i], all, by_key);
    GPtrArray *sweeps = g_ptr_array_new_with_free_func(free_sweep);
    for (guint i = 0; i < all->len; i++) {
        RaSweep *sweep = all->pdata[i];
        g_array_sort(sweep->steps, by_setting);
        if (sweep->steps->len >= MIN_STEPS)
            g_ptr_array_add(sweeps, sweep);
        else
            free_sweep(sweep);
    }
    return sweeps;
}

RaSweepStep ra_sweep_step(const RaSweep *sweep, guint index)
{
    return g_array_index(sweep->steps, RaSweepStep, index);
}

const RaSweep *ra_sweep_of(const GPtrArray *sweeps, const RaComparedQuantity *quantity)
{
    const RaSweep *longest = NULL;
    for (guint i = 0; i < sweeps->len; i++) {
        const RaSweep *sweep = sweeps->pdata[i];
        for (guint step = 0; step < sweep->steps->len; step++)
            if (ra_sweep_step(sweep, step).quantity == quantity &&
                (!longest || sweep->steps->len > longest->steps->len))
                longest = sweep;
    }
    return longest;
}
