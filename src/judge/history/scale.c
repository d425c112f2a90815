#include "judge/history/scale.h"

#include "stats/summary.h"

#include <math.h>

/* Up to this share of zeros are taken for broken runs. */
#define MAX_ZERO_SHARE 0.2

/* Such a zero counts as this share of the least positive value. */
#define ZERO_SHARE_OF_LEAST 1e-3

RaScale ra_scale_of(const RaSeries *series, guint first)
{
    double least_positive = INFINITY;
    double largest = 0;
    guint zeros = 0;
    bool has_negative = false;
    for (guint i = first; i < series->values->len; i++) {
        double value = ra_series_at(series, i)->value;
        least_positive = value > 0 ? MIN(least_positive, value) : least_positive;
        largest = MAX(largest, fabs(value));
        zeros += value == 0;
        has_negative |= value < 0;
    }
    if (has_negative || zeros > MAX_ZERO_SHARE * (series->values->len - first))
        return (RaScale){false, largest > 0 ? largest : 1};
    return (RaScale){true, fmax(least_positive * ZERO_SHARE_OF_LEAST, G_MINDOUBLE)};
}

double ra_scale_position(RaScale scale, double value)
{
    return scale.is_logarithmic ? log(MAX(value, scale.unit)) : value / scale.unit;
}

double ra_scale_value(RaScale scale, double position)
{
    return scale.is_logarithmic ? exp(position) : position * scale.unit;
}

double ra_series_median(const RaSeries *series, guint first, guint end)
{
    g_autofree double *halves = g_new(double, end - first + 1);
    /* Halved, because the mean of the two middle values could overflow. */
    for (guint i = first; i < end; i++)
        halves[i - first] = ra_series_at(series, i)->value / 2;
    return 2 * ra_median(halves, end - first);
}
