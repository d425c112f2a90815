#include "document/svg/share_axis.h"

#include <math.h>

enum { TICK_SPACING = 46 };

double ra_share_axis_place(const RaShareAxis *axis, double share)
{
    double fraction = asinh(share / axis->knee) / asinh(axis->reach / axis->knee);
    return (axis->left + axis->right + CLAMP(fraction, -1, 1) * (axis->right - axis->left)) / 2;
}

static bool has_room(const RaShareAxis *axis, const GArray *ticks, double share)
{
    for (guint i = 0; i < ticks->len; i++)
        if (fabs(ra_share_axis_place(axis, g_array_index(ticks, double, i)) -
                 ra_share_axis_place(axis, share)) < TICK_SPACING)
            return false;
    return share <= axis->reach;
}

/* Zero, and the roundest positive shares that leave room for their labels. */
static GArray *choose_ticks(const RaShareAxis *axis)
{
    static const double multiples[] = {1, 2, 5};
    GArray *ticks = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(ticks, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++) {
        for (int power = (int)floor(log10(axis->knee)) - 1; power <= 1; power++) {
            double share = multiples[i] * pow(10, power);
            if (has_room(axis, ticks, share))
                g_array_append_val(ticks, share);
        }
    }
    return ticks;
}

static void draw_tick(const RaShareAxis *axis, RaCanvas *canvas, double share, double top,
                      double bottom)
{
    double x = ra_share_axis_place(axis, share);
    g_autofree char *label = share == 0 ? g_strdup("0") : g_strdup_printf("%+g%%", 100 * share);
    ra_draw_line(canvas, share == 0 ? "axis" : "grid", (RaPoint){x, top}, (RaPoint){x, bottom});
    ra_draw_text(canvas, "tick middle", (RaPoint){x, top - RA_LINE_HEIGHT / 2.0}, label);
}

void ra_share_axis_draw(const RaShareAxis *axis, RaCanvas *canvas, double top, double bottom)
{
    g_autoptr(GArray) ticks = choose_ticks(axis);
    for (guint i = 0; i < ticks->len; i++) {
        draw_tick(axis, canvas, g_array_index(ticks, double, i), top, bottom);
        if (i > 0)
            draw_tick(axis, canvas, -g_array_index(ticks, double, i), top, bottom);
    }
}
