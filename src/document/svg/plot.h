/* A rectangular plot area with two linear axes. */
#pragma once

#include "document/svg/svg.h"

typedef struct {
    RaPoint top_left;
    RaPoint bottom_right;
    RaPoint min; /* the values at the left and bottom edges */
    RaPoint max;
} RaPlot;

/* The position of a pair of values on the canvas. A value that is not finite gives NaN. */
RaPoint ra_plot_place(const RaPlot *plot, double x, double y);

/* Draws a grid line at a value, with its label outside the plot. */
void ra_plot_x_tick(const RaPlot *plot, RaCanvas *canvas, double x, const char *label);
void ra_plot_y_tick(const RaPlot *plot, RaCanvas *canvas, double y, const char *label);

/* Draws ticks at the bottom, middle and top, with enough digits that their labels differ. */
void ra_plot_y_ticks(const RaPlot *plot, RaCanvas *canvas);

/* The smallest of 1, 2, 5, 10, 20 and so on that divides `span` into at most `max_parts`. */
guint ra_plot_step(double span, guint max_parts);
