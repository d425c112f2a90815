/* Measures text, and finds room for the names of points. */
#pragma once

#include "document/svg/svg.h"

enum { RA_LABEL_HEIGHT = 14 };

/* In pixels. It errs on the wide side, because the reader's font is unknown. */
double ra_label_width(const char *text);

/* A printable copy of `text`, without its middle if it is wider than `room`. The caller frees it.
 */
char *ra_label_fit(const char *text, double room);

/* Draws the result of ra_label_fit(). */
void ra_draw_label(RaCanvas *canvas, const char *class, RaPoint at, const char *text, double room);

typedef struct {
    RaPoint top_left;
    RaPoint bottom_right;
} RaBox;

RaBox ra_box_around(RaPoint centre, double width, double height);

/* Draws `text` near `point`, within `bounds` and clear of every RaBox in `taken`, and adds its own
 * box to those. Returns false, with nothing drawn, if there is no room. */
bool ra_place_label(RaCanvas *canvas, GArray *taken, RaBox bounds, RaPoint point, const char *text);
