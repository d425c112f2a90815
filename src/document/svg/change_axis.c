#include "document/svg/change_axis.h"

#include <math.h>

enum { TICK_SPACING = 46 };

double ra_change_axis_place(const RaChangeAxis *axis, double change)
{
    double fraction = asinh(change / axis->knee) / asinh(axis->limit / axis->knee);
    return (axis->left + axis->right + CLAMP(fraction, -1, 1) * (axis->right - axis->left)) / 2;
}

static bool has_room(const RaChangeAxis *axis, const GArray *ticks, double change)
{
    for (guint i = 0; i < ticks->len; i++)
        if (fabs(ra_change_axis_place(axis, g_array_index(ticks, double, i)) -
                 ra_change_axis_place(axis, change)) < TICK_SPACING)
            return false;
    return change <= axis->limit;
}

/* Zero and the positive ticks. Rounder numbers are tried first, as long as their labels fit. */
static GArray *choose_ticks(const RaChangeAxis *axis)
{
    static const double multiples[] = {1, 2, 5};
    GArray *ticks = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(ticks, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++) {
        for (int power = (int)floor(log10(axis->knee)) - 1; power <= 1; power++) {
            double change = multiples[i] * pow(10, power);
            if (has_room(axis, ticks, change))
                g_array_append_val(ticks, change);
        }
    }
    return ticks;
}

static void draw_tick(const RaChangeAxis *axis, RaCanvas *canvas, double change, double top,
                      double bottom)
{
    double x = ra_change_axis_place(axis, change);
    g_autofree char *label = change == 0 ? g_strdup("0") : g_strdup_printf("%+g%%", 100 * change);
    ra_draw_line(canvas, change == 0 ? "axis" : "grid", (RaPoint){x, top}, (RaPoint){x, bottom});
    ra_draw_text(canvas, "tick middle", (RaPoint){x, top - RA_LINE_HEIGHT / 2.0}, label);
}

void ra_change_axis_draw(const RaChangeAxis *axis, RaCanvas *canvas, double top, double bottom)
{
    g_autoptr(GArray) ticks = choose_ticks(axis);
    for (guint i = 0; i < ticks->len; i++) {
        draw_tick(axis, canvas, g_array_index(ticks, double, i), top, bottom);
        if (i > 0)
            draw_tick(axis, canvas, -g_array_index(ticks, double, i), top, bottom);
    }
}
