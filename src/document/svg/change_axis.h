/* A horizontal axis for relative changes of either sign. It is linear near zero and logarithmic far
 * from it, so that a tolerance of 2% stays visible beside a change of 200%. */
#pragma once

#include "document/svg/svg.h"

typedef struct {
    double left;
    double right;
    double knee;  /* the change at which it turns logarithmic */
    double limit; /* the change at each end */
} RaChangeAxis;

/* The x position of a change. A change beyond the limit is placed at the end of the axis. */
double ra_change_axis_place(const RaChangeAxis *axis, double change);

/* Draws a line at each tick from `top` to `bottom`, with its label above. */
void ra_change_axis_draw(const RaChangeAxis *axis, RaCanvas *canvas, double top, double bottom);
