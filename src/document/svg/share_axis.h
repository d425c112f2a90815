/* A horizontal axis for changes of either sign. It is linear near zero and logarithmic far from it,
 * so that a tolerance of 2% stays in sight beside a change of 200%. */
#pragma once

#include "document/svg/svg.h"

typedef struct {
    double left;
    double right;
    double knee;  /* the share at which it turns logarithmic */
    double reach; /* the share at each end */
} RaShareAxis;

/* A share beyond the reach lands on the end. */
double ra_share_axis_place(const RaShareAxis *axis, double share);

/* Draws a line at each tick from `top` to `bottom`, with its label above. */
void ra_share_axis_draw(const RaShareAxis *axis, RaCanvas *canvas, double top, double bottom);
