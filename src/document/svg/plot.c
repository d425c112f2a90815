#include "document/svg/plot.h"

#include <math.h>

/* The numbers are halved, because the difference of two finite numbers can overflow. */
static double fraction_of(double value, double min, double max)
{
    double span = max / 2 - min / 2;
    if (!isfinite(value))
        return NAN;
    return span > 0 ? (value / 2 - min / 2) / span : 0.5;
}

RaPoint ra_plot_place(const RaPlot *plot, double x, double y)
{
    RaPoint size = {plot->bottom_right.x - plot->top_left.x,
                    plot->bottom_right.y - plot->top_left.y};
    return (RaPoint){plot->top_left.x + size.x * fraction_of(x, plot->min.x, plot->max.x),
                     plot->bottom_right.y - size.y * fraction_of(y, plot->min.y, plot->max.y)};
}

void ra_plot_x_tick(const RaPlot *plot, RaCanvas *canvas, double x, const char *label)
{
    RaPoint bottom_end = {ra_plot_place(plot, x, 0).x, plot->bottom_right.y};
    ra_draw_line(canvas, "grid", (RaPoint){bottom_end.x, plot->top_left.y}, bottom_end);
    ra_draw_text(canvas, "tick middle", (RaPoint){bottom_end.x, bottom_end.y + 14}, label);
}

void ra_plot_y_tick(const RaPlot *plot, RaCanvas *canvas, double y, const char *label)
{
    RaPoint start = {plot->top_left.x, ra_plot_place(plot, 0, y).y};
    ra_draw_line(canvas, "grid", start, (RaPoint){plot->bottom_right.x, start.y});
    ra_draw_text(canvas, "tick end", (RaPoint){start.x - 8, start.y}, label);
}

void ra_plot_y_ticks(const RaPlot *plot, RaCanvas *canvas)
{
    double min = plot->min.y;
    double max = plot->max.y;
    double size = fmax(fabs(min), fabs(max));
    double needed_digits = max > min ? ceil(log10(size / (max - min))) + 2 : 6;
    /* Below a billion, all the digits take no more room than an exponent would. */
    int digits = (int)fmax(CLAMP(needed_digits, 3, 6), size < 1e9 ? floor(log10(size)) + 1 : 0);
    const double values[] = {min, min / 2 + max / 2, max};
    for (size_t i = 0; i < (max > min ? G_N_ELEMENTS(values) : 1); i++) {
        g_autofree char *label = g_strdup_printf("%.*g", digits, values[i] + 0.0);
        ra_plot_y_tick(plot, canvas, values[i], label);
    }
}

guint ra_plot_step(double span, guint max_parts)
{
    guint step = 1;
    for (guint i = 0; span / step > max_parts; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}
