#include "report/comparison/charts/frame.h"

#include "document/svg/labels.h"

char *ra_axis_title(const char *name, const char *unit, RaBetter better, const RaChartAxis *axis,
                    double room)
{
    const char *direction = better == RA_BETTER_HIGHER  ? " (higher is better)"
                            : better == RA_BETTER_LOWER ? " (lower is better)"
                                                        : "";
    const char *scale = axis->is_log ? ", log scale" : "";
    g_autofree char *subject = g_strdup_printf("%s%s%s", name, unit ? ", " : "", unit ? unit : "");
    double left = room - ra_label_width(scale);
    if (ra_label_width(direction) > left / 2 && ra_label_width(direction) > left - 100)
        direction = "";
    g_autofree char *fitted = ra_label_fit(subject, left - ra_label_width(direction));
    return g_strconcat(fitted, scale, direction, NULL);
}

void ra_draw_frame(RaCanvas *canvas, RaFrame *frame)
{
    ra_draw_text(canvas, "label", (RaPoint){RA_MARGIN, canvas->y + RA_LINE_HEIGHT}, frame->y_title);
    frame->x.start = RA_AXIS_GUTTER;
    frame->x.end = canvas->width - RA_MARGIN - frame->right_margin;
    frame->y.end = canvas->y + 2 * RA_LINE_HEIGHT;
    frame->y.start = frame->y.end + frame->height;
    ra_draw_y_axis(canvas, &frame->x, &frame->y);
    ra_draw_x_axis(canvas, &frame->x, &frame->y, frame->x_ticks);
    canvas->y = frame->y.start + 2.5 * RA_LINE_HEIGHT;
    ra_draw_text(canvas, "label middle", (RaPoint){canvas->width / 2, canvas->y - RA_MARGIN},
                 frame->x_title);
}

void ra_append_result(GString *tooltip, const RaComparedQuantity *quantity, RaDisplay display,
                      guint system)
{
    g_string_append_printf(tooltip, "; %s: %s", quantity->short_name,
                           ra_display_result(display, &quantity->results[system]).text);
}
