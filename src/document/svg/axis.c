#include "document/svg/axis.h"

#include "document/svg/labels.h"

#include <math.h>

/* The share of the axis that is left empty at each end, so that marks do not sit on its edge. */
#define PADDING 0.05

enum { MAX_TICKS = 12 };

RaChartAxis ra_axis_new(void)
{
    return (RaChartAxis){.min = INFINITY, .max = -INFINITY};
}

void ra_axis_include(RaChartAxis *axis, double value)
{
    if (isfinite(value)) {
        axis->min = fmin(axis->min, value);
        axis->max = fmax(axis->max, value);
    }
}

void ra_axis_choose_scale(RaChartAxis *axis, double factor)
{
    axis->is_log = axis->min > 0 && axis->max / axis->min >= factor;
}

/* Halved, because the difference of two finite numbers can overflow. */
static double position(const RaChartAxis *axis, double value)
{
    return axis->is_log ? log10(fmax(value, G_MINDOUBLE)) : value / 2;
}

static double fraction_of(const RaChartAxis *axis, double value)
{
    double span = position(axis, axis->max) - position(axis, axis->min);
    if (!(span > 0))
        return 0.5;
    return PADDING + (1 - 2 * PADDING) * (position(axis, value) - position(axis, axis->min)) / span;
}

double ra_axis_place(const RaChartAxis *axis, double value)
{
    double fraction = fraction_of(axis, value);
    return isnan(value) ? NAN : axis->start + (axis->end - axis->start) * CLAMP(fraction, 0, 1);
}

static void add_tick(const RaChartAxis *axis, GArray *ticks, double value)
{
    if (isfinite(value) && fraction_of(axis, value) >= 0 && fraction_of(axis, value) <= 1)
        g_array_append_val(ticks, value);
}

static GArray *round_values(const RaChartAxis *axis, double pixels_each)
{
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    double wanted = CLAMP(fabs(axis->end - axis->start) / pixels_each, 3, MAX_TICKS);
    if (axis->is_log) {
        double decades = log10(axis->max) - log10(axis->min);
        int stride = (int)ceil(decades / wanted);
        for (int decade = (int)floor(log10(axis->min)); decade <= log10(axis->max) + 1;
             decade += stride)
            for (int i = 0; i < (2 * decades <= wanted ? 3 : 1); i++)
                add_tick(axis, ticks, (i * i + 1) * pow(10, decade)); /* 1, 2 and 5 */
        return ticks;
    }
    double least = axis->max / wanted - axis->min / wanted;
    if (!(least > 1e-9 * fabs(axis->max)) || !isnormal(least)) {
        add_tick(axis, ticks, axis->min);
        return ticks;
    }
    double power = pow(10, floor(log10(least)));
    double step = power * (least <= 1.4 * power ? 1
                           : least <= 3 * power ? 2
                           : least <= 7 * power ? 5
                                                : 10);
    for (int i = 0; i <= 2 * MAX_TICKS; i++)
        add_tick(axis, ticks, (floor(axis->min / step) + i) * step + 0.0);
    return ticks;
}

static char *tick_label(double value)
{
    return g_strdup_printf(fabs(value) < 1e6 ? "%.10g" : "%.6g", value);
}

void ra_draw_x_axis(RaCanvas *canvas, const RaChartAxis *x, const RaChartAxis *y,
                    const GArray *values)
{
    g_autoptr(GArray) round = values ? NULL : round_values(x, 80);
    const GArray *ticks = values ? values : round;
    double free_from = 0;
    for (guint i = 0; i < ticks->len; i++) {
        double value = g_array_index(ticks, double, i);
        double at = ra_axis_place(x, value);
        g_autofree char *label = tick_label(value);
        double half_width = ra_label_width(label) / 2;
        ra_draw_line(canvas, "grid", (RaPoint){at, y->end}, (RaPoint){at, y->start});
        if (at - half_width < free_from || at + half_width > canvas->width)
            continue;
        ra_draw_text(canvas, "tick middle", (RaPoint){at, y->start + 14}, label);
        free_from = at + half_width + 4;
    }
}

void ra_draw_y_axis(RaCanvas *canvas, const RaChartAxis *x, const RaChartAxis *y)
{
    g_autoptr(GArray) ticks = round_values(y, 45);
    double previous = INFINITY;
    for (guint i = 0; i < ticks->len; i++) {
        double value = g_array_index(ticks, double, i);
        double at = ra_axis_place(y, value);
        g_autofree char *label = tick_label(value);
        ra_draw_line(canvas, "grid", (RaPoint){x->start, at}, (RaPoint){x->end, at});
        if (previous - at < RA_LABEL_HEIGHT || ra_label_width(label) > x->start - 4)
            continue;
        ra_draw_text(canvas, "tick end", (RaPoint){x->start - 4, at}, label);
        previous = at;
    }
}
