/* A rectangle with two linear axes. */
#pragma once

#include "document/svg/svg.h"

typedef struct {
    RaPoint top_left;
    RaPoint bottom_right;
    RaPoint least; /* the values at the left and bottom edges */
    RaPoint most;
} RaPlot;

/* Where a pair of values goes. One that is not finite gives NaN. */
RaPoint ra_plot_place(const RaPlot *plot, double x, double y);

/* A line across the plot at a value, and its label outside. */
void ra_plot_x_tick(const RaPlot *plot, RaCanvas *canvas, double x, const char *label);
void ra_plot_y_tick(const RaPlot *plot, RaCanvas *canvas, double y, const char *label);

/* Ticks at the bottom, middle and top, with enough digits to tell them apart. */
void ra_plot_y_ticks(const RaPlot *plot, RaCanvas *canvas);

/* The least of 1, 2, 5, 10, 20 and so on that cuts `span` into at most `most` parts. */
guint ra_plot_step(double span, guint most);
