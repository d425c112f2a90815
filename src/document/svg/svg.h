/* What charts are drawn with. Positions are in pixels from the top left. Classes are those of
 * assets/chart.css, and no two things that must be told apart differ in colour alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fonts differ, so this allows for a wide one. */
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
    double y; /* the top of what is still empty */
} RaCanvas;

typedef struct {
    const char *name; /* of its file */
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

/* A line through the points, which breaks at any whose y is NaN. It has a mark on each point if it
 * `is_marked`, and anyway on one that no line reaches. */
void ra_draw_series(RaCanvas *canvas, const char *class, RaShape shape, const RaPoint *points,
                    guint count, bool is_marked);

/* `at` is the middle of the text's height. */
void ra_draw_text(RaCanvas *canvas, const char *class, RaPoint at, const char *text);

/* The same, with the middle of the text left out if it would be wider than `room`. */
void ra_draw_name(RaCanvas *canvas, const char *class, RaPoint at, const char *text, double room);

/* Writes below what is there, on as many lines as it takes. */
void ra_draw_caption(RaCanvas *canvas, const char *class, const char *text);

/* Writes the next label of a legend, which starts with *x at 0, and gives the place for its key. */
RaPoint ra_draw_legend_label(RaCanvas *canvas, double *x, const char *label);

/* The same with a line as its key. */
RaPoint ra_draw_legend_line(RaCanvas *canvas, double *x, const char *class, const char *label);

/* All that is drawn up to ra_draw_end_group() shows `tooltip` under the pointer. */
void ra_draw_group(RaCanvas *canvas, const char *tooltip);
void ra_draw_end_group(RaCanvas *canvas);
