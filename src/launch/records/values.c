#include "launch/records/values.h"

#include "base/number.h"
#include "formats/merge/quantity.h"
#include "record/extremes.h"

#include <math.h>

/* Whether the value that the file gives cannot be an average of the repeats or samples beside it.
 */
static bool is_outside_repeats(const RaQuantity *from)
{
    RaExtremes repeats = ra_extremes_empty(NULL);
    ra_extremes_add(&repeats, &(RaQuantity){.value = NAN, .launches = from->launches}, NULL, true);
    double rounding = ra_number_resolution(from->value) + RA_FLOAT_ROUNDING * fabs(from->value);
    return from->value < repeats.lowest.value - rounding ||
           from->value > repeats.highest.value + rounding;
}

/* Gives `to` one launch, which stands for everything in `from`. */
static bool add_as_one_launch(RaQuantity *to, const RaQuantity *from, guint round, GError **error)
{
    guint count = ra_quantity_launch_count(from);
    if (!ra_quantity_is_finite(from)) {
        ra_quantity_add_launch(to, round, &(double){isfinite(from->value) ? NAN : from->value}, 1);
        return true;
    }
    bool is_outside = count > 0 && is_outside_repeats(from);
    if (count > 1) {
        g_autoptr(GArray) repeats = ra_quantity_launch_values(from);
        ra_quantity_add_launch(to, round, &g_array_index(repeats, double, 0), count);
        return !is_outside ||
               ra_fail(error, "%s lies outside the range of its own repeats", from->base_name);
    }
    const RaLaunch *only = count == 1 && !is_outside ? ra_quantity_launch(from, 0) : NULL;
    if (only && only->samples)
        ra_quantity_add_launch(to, round, only->samples, only->within.count);
    else
        ra_quantity_add_launch(to, round, only ? &only->value : &from->value, 1)->within =
            only ? only->within : from->within;
    return true;
}

/* A copy of a quantity that borrows everything from the original, except its launches. */
typedef RaQuantity Borrowed;

static Borrowed borrow(const RaQuantity *from)
{
    Borrowed copy = *from;
    copy.launches = NULL;
    copy.origin = NULL; /* it names quantities of the launch, which the record renames */
    return copy;
}

static void clear_borrowed(Borrowed *copy)
{
    for (guint i = 0; i < ra_quantity_launch_count(copy); i++)
        g_free(ra_quantity_launch(copy, i)->samples);
    g_clear_pointer(&copy->launches, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Borrowed, clear_borrowed)

bool ra_value_copy(RaRun *run, RaQuantity *quantity, const RaQuantity *from, bool keeps_repeats,
                   GError **error)
{
    RaQuantity copy = borrow(from);
    copy.recorded = true;
    bool ok = true;
    if (keeps_repeats && ra_quantity_launch_count(from) > 1) {
        copy.launches = from->launches;
    } else {
        g_auto(Borrowed) launch = borrow(from);
        ok = add_as_one_launch(&launch, from, 0, error);
        copy.within = ra_quantity_within(&launch);
        copy.value =
            ra_quantity_is_finite(from) ? from->value : ra_quantity_launch(&launch, 0)->value;
    }
    ra_merge_copy(run, quantity, &copy, from);
    return ok;
}

bool ra_value_add_round(RaRun *run, RaQuantity *quantity, const RaQuantity *from, guint round,
                        GError **error)
{
    g_auto(Borrowed) launch = borrow(from);
    launch.recorded = false;
    launch.value = 0; /* ra_run_finish() sets it from the launches */
    if (!add_as_one_launch(&launch, from, round, error))
        return false;
    if (!quantity->launches) {
        ra_merge_copy(run, quantity, &launch, from);
        return true;
    }
    if (!ra_merge_repeat(quantity, &launch, error))
        return false;
    g_array_index(quantity->launches, RaLaunch, quantity->launches->len - 1).round = round;
    return true;
}
