#include "document/svg/plot.h"

#include <math.h>

/* Halved, since the difference of two finite numbers need not be finite. */
static double fraction_of(double value, double least, double most)
{
    double span = most / 2 - least / 2;
    if (!isfinite(value))
        return NAN;
    return span > 0 ? (value / 2 - least / 2) / span : 0.5;
}

RaPoint ra_plot_place(const RaPlot *plot, double x, double y)
{
    RaPoint size = {plot->bottom_right.x - plot->top_left.x,
                    plot->bottom_right.y - plot->top_left.y};
    return (RaPoint){plot->top_left.x + size.x * fraction_of(x, plot->least.x, plot->most.x),
                     plot->bottom_right.y - size.y * fraction_of(y, plot->least.y, plot->most.y)};
}

void ra_plot_x_tick(const RaPlot *plot, RaCanvas *canvas, double x, const char *label)
{
    RaPoint foot = {ra_plot_place(plot, x, 0).x, plot->bottom_right.y};
    ra_draw_line(canvas, "grid", (RaPoint){foot.x, plot->top_left.y}, foot);
    ra_draw_text(canvas, "tick middle", (RaPoint){foot.x, foot.y + 14}, label);
}

void ra_plot_y_tick(const RaPlot *plot, RaCanvas *canvas, double y, const char *label)
{
    RaPoint start = {plot->top_left.x, ra_plot_place(plot, 0, y).y};
    ra_draw_line(canvas, "grid", start, (RaPoint){plot->bottom_right.x, start.y});
    ra_draw_text(canvas, "tick end", (RaPoint){start.x - 8, start.y}, label);
}

void ra_plot_y_ticks(const RaPlot *plot, RaCanvas *canvas)
{
    double least = plot->least.y;
    double most = plot->most.y;
    double size = fmax(fabs(least), fabs(most));
    double needed = most > least ? ceil(log10(size / (most - least))) + 2 : 6;
    /* Up to a billion, a number is no longer without its exponent. */
    int digits = (int)fmax(CLAMP(needed, 3, 6), size < 1e9 ? floor(log10(size)) + 1 : 0);
    const double values[] = {least, least / 2 + most / 2, most};
    for (size_t i = 0; i < (most > least ? G_N_ELEMENTS(values) : 1); i++) {
        g_autofree char *label = g_strdup_printf("%.*g", digits, values[i] + 0.0);
        ra_plot_y_tick(plot, canvas, values[i], label);
    }
}

guint ra_plot_step(double span, guint most)
{
    guint step = 1;
    for (guint i = 0; span / step > most; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}
