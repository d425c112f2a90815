#include "judge/methods/samples.h"

#include <float.h>
#include <math.h>

double ra_axis_slope(const RaAxis *axis, double value)
{
    if (axis->is_logarithmic)
        return 1 / fabs(value);
    return axis->unit > 0 ? 1 / axis->unit : 1;
}

double ra_axis_position(const RaAxis *axis, double value)
{
    return axis->is_logarithmic ? log(fabs(value)) : value * ra_axis_slope(axis, value);
}

double ra_axis_tolerance(const RaAxis *axis)
{
    return axis->margin * ra_axis_slope(axis, axis->scale);
}

double ra_axis_fraction(const RaAxis *axis, double difference)
{
    if (difference == 0)
        return 0;
    return axis->scale != 0 ? difference / fabs(axis->scale) : NAN;
}

/* The boundary is inclusive in decimal terms: 1 to 1.02 is 2%, though slightly more in binary. */
bool ra_axis_allows(const RaAxis *axis, RaInterval range)
{
    double largest = fmax(fmax(fabs(range.low), fabs(range.high)), axis->margin);
    double rounding = axis->margin > 0 ? 2 * DBL_EPSILON * largest : 0;
    return range.high - range.low <= axis->margin + rounding;
}

static RaInterval extend(RaInterval range, double value)
{
    return (RaInterval){fmin(range.low, value), fmax(range.high, value)};
}

RaInterval ra_sample_set_range(const RaSampleSet *samples, bool with_launches)
{
    RaInterval range = {INFINITY, -INFINITY};
    for (guint i = 0; i < samples->count; i++) {
        const RaQuantity *measured = samples->of_run[i];
        range = extend(range, measured->value);
        for (guint j = 0; with_launches && j < ra_quantity_launch_count(measured); j++)
            range = extend(range, ra_quantity_launch(measured, j)->value);
    }
    return range;
}

void ra_sample_set_extremes(const RaSampleSet *samples, const RaQuantity **earlier,
                            const RaQuantity **later)
{
    guint lowest = 0;
    guint highest = samples->count - 1;
    for (guint i = 0; i < samples->count; i++) {
        if (samples->of_run[i]->value < samples->of_run[lowest]->value)
            lowest = i;
        if (samples->of_run[i]->value > samples->of_run[highest]->value)
            highest = i;
    }
    *earlier = samples->of_run[MIN(lowest, highest)];
    *later = samples->of_run[MAX(lowest, highest)];
}

bool ra_sample_set_launches_differ(const RaSampleSet *samples)
{
    for (guint i = 0; i < samples->count; i++)
        if (ra_quantity_launches_differ(samples->of_run[i]))
            return true;
    return false;
}

double ra_worsening(RaBetter better, double difference)
{
    if (!better)
        return fabs(difference);
    return better == RA_BETTER_LOWER ? difference : -difference;
}
