/* Draws SVG charts. Positions are in pixels from the top left, and CSS classes are those of
 * assets/chart.css. Marks must differ in shape as well as colour, for colour-blind readers. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In pixels. The reader's font is unknown, so this allows for a wide one. */
#define RA_CHARACTER_WIDTH 6.8

enum {
    RA_WIDE = 800,
    RA_NARROW = 360, /* for a phone, where a wide chart would shrink until it could not be read */
    RA_MARGIN = 12,
    RA_LINE_HEIGHT = 18,
};

typedef struct {
    GString *out;
    double width;
    double y; /* everything below this is still empty */
} RaCanvas;

typedef struct {
    const char *name; /* its file name without .svg, and its id in HTML. NULL for a chart that a
                       page has many of, which then gets no heading */
    const char *title;
    /* Draws nothing if `subject` has nothing to show. */
    void (*draw)(const void *subject, RaCanvas *canvas);
} RaChart;

/* Appends the chart as an SVG file. Returns false, with nothing appended, if it is empty. */
bool ra_chart_write_file(const RaChart *chart, const void *subject, GString *out);

/* Appends the chart to an HTML page, in both widths, unless it is empty. */
void ra_chart_write_figure(const RaChart *chart, const void *subject, GString *out);

typedef struct {
    double x;
    double y;
} RaPoint;

typedef enum { RA_DISC, RA_DIAMOND, RA_CROSS, RA_SQUARE, RA_SHAPES } RaShape;

void ra_draw_mark(RaCanvas *canvas, const char *class, RaShape shape, RaPoint at);
void ra_draw_line(RaCanvas *canvas, const char *class, RaPoint from, RaPoint to);
void ra_draw_box(RaCanvas *canvas, const char *class, RaPoint corner, RaPoint opposite);

/* Draws a line through the points, with a gap at each whose y is NaN. With `is_marked` every point
 * gets a mark; otherwise only isolated points do. */
void ra_draw_series(RaCanvas *canvas, const char *class, RaShape shape, const RaPoint *points,
                    guint count, bool is_marked);

/* The text is centred vertically on `at`. */
void ra_draw_text(RaCanvas *canvas, const char *class, RaPoint at, const char *text);

/* Like ra_draw_text(), but leaves out the middle of a text that is wider than `room` pixels. */
void ra_draw_name(RaCanvas *canvas, const char *class, RaPoint at, const char *text, double room);

/* Draws wrapped text at canvas->y, and moves that down. */
void ra_draw_caption(RaCanvas *canvas, const char *class, const char *text);

/* Draws the next label of a legend, and returns where its symbol goes. Start with *x at 0. */
RaPoint ra_draw_legend_label(RaCanvas *canvas, double *x, const char *label);

/* Like ra_draw_legend_label(), and also draws a line as the symbol. */
RaPoint ra_draw_legend_line(RaCanvas *canvas, double *x, const char *class, const char *label);

/* Everything drawn before ra_draw_end_group() shows `tooltip` when the mouse is over it. */
void ra_draw_group(RaCanvas *canvas, const char *tooltip);
void ra_draw_end_group(RaCanvas *canvas);
