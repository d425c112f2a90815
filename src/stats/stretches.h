/* Describes a series as stretches that are level or that drift. A slow drift looks like a staircase
 * to ra_find_steps(), so neighbouring stretches that one line fits better are joined. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint start;
    guint end;          /* the index after its last value */
    double first;       /* the level at its first value */
    double last;        /* and at its last. The two are equal unless it drifts */
    bool is_continuous; /* it starts about where a drift ended, or drifts from where a level was */
} RaStretch;

/* An array of RaStretch that covers the values, of which there must be at least one. They are as
 * for stats/steps.h. A drift of less than `min_drift` from end to end does not count. */
GArray *ra_find_stretches(const double *values, guint count, double noise, double min_drift);

static inline bool ra_stretch_drifts(const RaStretch *stretch)
{
    return stretch->first != stretch->last;
}

/* The level at an index within the stretch. */
double ra_stretch_level(const RaStretch *stretch, guint index);
