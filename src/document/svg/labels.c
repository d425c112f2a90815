#include "document/svg/labels.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* About those of DejaVu Sans at 12 pixels, which is the widest of the usual fonts. */
static double character_width(gunichar character)
{
    if (character > '~' || strchr("mwMW@%", (int)character))
        return 12;
    if (strchr(" .,:;'()[]-/fijlrtI", (int)character))
        return 5;
    return g_ascii_isupper(character) || strchr("#&+<=>^~", (int)character) ? 9.5 : 7.7;
}

double ra_label_width(const char *text)
{
    double width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at));
    return width;
}

char *ra_label_fit(const char *text, double room)
{
    g_autofree char *visible = ra_text_visible(text);
    if (ra_label_width(visible) <= room)
        return g_steal_pointer(&visible);
    const char *head_end = visible;
    const char *tail = visible + strlen(visible);
    double used = ra_label_width("…");
    for (bool takes_tail = true;; takes_tail = !takes_tail) {
        const char *next = takes_tail ? g_utf8_prev_char(tail) : head_end;
        used += character_width(g_utf8_get_char(next));
        if (used > room)
            return g_strdup_printf("%.*s…%s", (int)(head_end - visible), visible, tail);
        if (takes_tail)
            tail = next;
        else
            head_end = g_utf8_next_char(next);
    }
}

void ra_draw_label(RaCanvas *canvas, const char *class, RaPoint at, const char *text, double room)
{
    g_autofree char *label = ra_label_fit(text, room);
    ra_draw_text(canvas, class, at, label);
}

RaBox ra_box_around(RaPoint centre, double width, double height)
{
    return (RaBox){{centre.x - width / 2, centre.y - height / 2},
                   {centre.x + width / 2, centre.y + height / 2}};
}

static bool overlap(RaBox a, RaBox b)
{
    return a.top_left.x < b.bottom_right.x && b.top_left.x < a.bottom_right.x &&
           a.top_left.y < b.bottom_right.y && b.top_left.y < a.bottom_right.y;
}

static bool is_free(const GArray *taken, RaBox box, RaPoint own)
{
    for (guint i = 0; i < taken->len; i++) {
        RaBox other = g_array_index(taken, RaBox, i);
        if (overlap(box, other) && !(isfinite(own.x) && overlap(other, (RaBox){own, own})))
            return false;
    }
    return true;
}

static bool is_within(RaBox box, RaBox bounds)
{
    return box.top_left.x >= bounds.top_left.x && box.top_left.y >= bounds.top_left.y &&
           box.bottom_right.x <= bounds.bottom_right.x &&
           box.bottom_right.y <= bounds.bottom_right.y;
}

static RaPoint step_from(RaPoint point, RaPoint direction, double distance)
{
    double scale = distance / hypot(direction.x, direction.y);
    return (RaPoint){point.x + direction.x * scale, point.y + direction.y * scale};
}

enum { NEAREST = 9, FARTHEST = 90, DISTANCE_STEP = 13, LINE_STEP = 4 };

/* Whether a line from the point would cross nothing but the point's own mark. */
static bool is_line_free(const GArray *taken, RaPoint point, RaPoint direction, int length)
{
    for (int distance = NEAREST; distance < length; distance += LINE_STEP)
        if (!is_free(taken, ra_box_around(step_from(point, direction, distance), 1, 1), point))
            return false;
    return true;
}

static void draw_pointer(RaCanvas *canvas, GArray *taken, RaPoint point, RaPoint direction,
                         int length)
{
    ra_draw_line(canvas, "axis", step_from(point, direction, 5),
                 step_from(point, direction, length - 1));
    for (int distance = NEAREST; distance < length; distance += LINE_STEP) {
        RaBox piece = ra_box_around(step_from(point, direction, distance), 2, 2);
        g_array_append_val(taken, piece);
    }
}

/* A name stands beside its point only if no other mark is so near that it could be meant. */
static bool is_clear(const GArray *taken, RaBox box, RaPoint point)
{
    box.top_left = (RaPoint){box.top_left.x - 6, box.top_left.y - 2};
    box.bottom_right = (RaPoint){box.bottom_right.x + 6, box.bottom_right.y + 2};
    return is_free(taken, box, point);
}

bool ra_place_label(RaCanvas *canvas, GArray *taken, RaBox bounds, RaPoint point, const char *text)
{
    static const RaPoint directions[] = {{1, 0},  {-1, 0},  {1, -1}, {-1, 1}, {0, -1}, {0, 1},
                                         {1, 1},  {-1, -1}, {3, -1}, {-3, 1}, {3, 1},  {-3, -1},
                                         {1, -3}, {-1, 3},  {1, 3},  {-1, -3}};
    double width = ra_label_width(text);
    for (int distance = NEAREST; distance <= FARTHEST; distance += DISTANCE_STEP) {
        for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
            RaPoint direction = directions[i];
            RaPoint anchor = step_from(point, direction, distance);
            double side = CLAMP(direction.x, -1, 1);
            anchor.y +=
                direction.y / fmax(fabs(direction.x), fabs(direction.y)) * RA_LABEL_HEIGHT / 2;
            RaBox box = ra_box_around((RaPoint){anchor.x + side * width / 2, anchor.y}, width,
                                      RA_LABEL_HEIGHT);
            if (!is_within(box, bounds) || !is_free(taken, box, (RaPoint){NAN, NAN}) ||
                (distance == NEAREST && !is_clear(taken, box, point)) ||
                !is_line_free(taken, point, direction, distance))
                continue;
            if (distance > NEAREST)
                draw_pointer(canvas, taken, point, direction, distance);
            ra_draw_text(canvas,
                         side > 0   ? "name"
                         : side < 0 ? "name end"
                                    : "name middle",
                         anchor, text);
            g_array_append_val(taken, box);
            return true;
        }
    }
    return false;
}
