#include "document/svg/svg.h"

#include "base/text.h"
#include "base/xml.h"
#include "document/assets/assets.h"

#include <math.h>

static bool write_svg(const RaChart *chart, const void *subject, int width, const char *style,
                      GString *out)
{
    g_autoptr(GString) body = g_string_new(NULL);
    RaCanvas canvas = {body, width, RA_MARGIN};
    chart->draw(subject, &canvas);
    if (body->len == 0)
        return false;
    double height = ceil(canvas.y + RA_MARGIN);
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart %s\" "
                           "width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\" role=\"img\" "
                           "aria-label=\"%s\">\n",
                           width == RA_WIDE ? "wide" : "narrow", width, height, width, height,
                           chart->title);
    if (style)
        g_string_append_printf(out, "<style>\n%s</style>\n", style);
    g_string_append_printf(
        out, "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n%s\n</svg>\n", body->str);
    return true;
}

bool ra_chart_write_file(const RaChart *chart, const void *subject, GString *out)
{
    return write_svg(chart, subject, RA_WIDE, ra_asset_chart_css, out);
}

void ra_chart_write_figure(const RaChart *chart, const void *subject, GString *out)
{
    g_autoptr(GString) both = g_string_new(NULL);
    if (!write_svg(chart, subject, RA_WIDE, NULL, both) ||
        !write_svg(chart, subject, RA_NARROW, NULL, both))
        return;
    if (!chart->name)
        g_string_append_printf(out, "<figure>\n%s</figure>\n", both->str);
    else
        g_string_append_printf(out, "<h2>%s</h2>\n<figure id=\"%s\">\n%s</figure>\n", chart->title,
                               chart->name, both->str);
}

void ra_draw_mark(RaCanvas *canvas, const char *class, RaShape shape, RaPoint at)
{
    static const char *const outlines[RA_SHAPES] = {
        [RA_DISC] = "m-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0",
        [RA_DIAMOND] = "m-4.5 0l4.5-4.5 4.5 4.5-4.5 4.5z",
        [RA_CROSS] = "m-4-4l8 8m0-8l-8 8",
        [RA_SQUARE] = "m-3.5-3.5h7v7h-7z",
    };
    static const char *const names[RA_SHAPES] = {"disc", "diamond", "cross", "square"};
    g_string_append_printf(canvas->out, "<path class=\"%s %s\" d=\"M%.1f %.1f%s\"/>", names[shape],
                           class, at.x, at.y, outlines[shape]);
}

static void draw_path(RaCanvas *canvas, const char *class, const RaPoint *points, guint count)
{
    g_string_append_printf(canvas->out, "<path class=\"line %s\" d=\"", class);
    for (guint i = 0; i < count; i++)
        if (!isnan(points[i].y))
            g_string_append_printf(canvas->out, "%c%.1f %.1f",
                                   i == 0 || isnan(points[i - 1].y) ? 'M' : 'L', points[i].x,
                                   points[i].y);
    g_string_append(canvas->out, "\"/>");
}

void ra_draw_line(RaCanvas *canvas, const char *class, RaPoint from, RaPoint to)
{
    draw_path(canvas, class, (RaPoint[]){from, to}, 2);
}

void ra_draw_box(RaCanvas *canvas, const char *class, RaPoint corner, RaPoint opposite)
{
    g_string_append_printf(
        canvas->out, "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
        class, fmin(corner.x, opposite.x), fmin(corner.y, opposite.y), fabs(opposite.x - corner.x),
        fabs(opposite.y - corner.y));
}

void ra_draw_series(RaCanvas *canvas, const char *class, RaShape shape, const RaPoint *points,
                    guint count, bool is_marked)
{
    draw_path(canvas, class, points, count);
    for (guint i = 0; i < count; i++) {
        bool is_alone =
            (i == 0 || isnan(points[i - 1].y)) && (i + 1 == count || isnan(points[i + 1].y));
        if (!isnan(points[i].y) && (is_marked || is_alone))
            ra_draw_mark(canvas, class, shape, points[i]);
    }
}

void ra_draw_text(RaCanvas *canvas, const char *class, RaPoint at, const char *text)
{
    g_string_append_printf(canvas->out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, at.x,
                           at.y + 4);
    ra_xml_text(canvas->out, text);
    g_string_append(canvas->out, "</text>");
}

void ra_draw_name(RaCanvas *canvas, const char *class, RaPoint at, const char *text, double room)
{
    g_autofree char *visible = ra_text_visible(text);
    glong max_length = (glong)(room / RA_CHARACTER_WIDTH);
    glong length = g_utf8_strlen(visible, -1);
    if (length <= max_length) {
        ra_draw_text(canvas, class, at, visible);
        return;
    }
    /* Similar names usually differ near the end, so two thirds of the room goes to the end. */
    g_autofree char *start = g_utf8_substring(visible, 0, max_length / 3);
    g_autofree char *short_name = g_strconcat(
        start, "…", g_utf8_offset_to_pointer(visible, length - (max_length - max_length / 3 - 1)),
        NULL);
    ra_draw_text(canvas, class, at, short_name);
}

static void write_line(RaCanvas *canvas, const char *class, GString *line)
{
    g_string_append_c(canvas->out, '\n');
    ra_draw_text(canvas, class, (RaPoint){RA_MARGIN, canvas->y + RA_LINE_HEIGHT / 2.0}, line->str);
    canvas->y += RA_LINE_HEIGHT;
    g_string_truncate(line, 0);
}

void ra_draw_caption(RaCanvas *canvas, const char *class, const char *text)
{
    glong max_length = (glong)((canvas->width - 2 * RA_MARGIN) / RA_CHARACTER_WIDTH);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (line->len > 0 && g_utf8_strlen(line->str, -1) + g_utf8_strlen(*word, -1) >= max_length)
            write_line(canvas, class, line);
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", *word);
    }
    write_line(canvas, class, line);
}

RaPoint ra_draw_legend_label(RaCanvas *canvas, double *x, const char *label)
{
    enum { KEY_WIDTH = 24, GAP = 12 };
    double width = KEY_WIDTH + RA_CHARACTER_WIDTH * (double)g_utf8_strlen(label, -1);
    if (*x == 0 || *x + width > canvas->width - RA_MARGIN) {
        *x = RA_MARGIN;
        canvas->y += RA_LINE_HEIGHT;
    }
    RaPoint key = {*x + KEY_WIDTH / 2.0 - 2, canvas->y - RA_LINE_HEIGHT / 2.0};
    g_string_append_c(canvas->out, '\n');
    ra_draw_text(canvas, "label", (RaPoint){*x + KEY_WIDTH, key.y}, label);
    *x += width + GAP;
    return key;
}

RaPoint ra_draw_legend_line(RaCanvas *canvas, double *x, const char *class, const char *label)
{
    RaPoint key = ra_draw_legend_label(canvas, x, label);
    ra_draw_line(canvas, class, (RaPoint){key.x - 10, key.y}, (RaPoint){key.x + 10, key.y});
    return key;
}

void ra_draw_group(RaCanvas *canvas, const char *tooltip)
{
    g_string_append(canvas->out, "\n<g><title>");
    ra_xml_text(canvas->out, tooltip);
    g_string_append(canvas->out, "</title>");
}

void ra_draw_end_group(RaCanvas *canvas)
{
    g_string_append(canvas->out, "</g>\n");
}
