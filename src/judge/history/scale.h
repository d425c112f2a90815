/* The scale on which the noise and the changes of a series are measured. */
#pragma once

#include "judge/history/timeline.h"

/* Logarithms, unless the values are often zero or ever negative. Then it is the values over `unit`.
 * On both, 0.01 is about 1%. */
typedef struct {
    bool is_logarithmic;
    double unit; /* for logarithms: what stands in for zero */
} RaScale;

/* The scale for the values from index `first` on. */
RaScale ra_scale_of(const RaSeries *series, guint first);

double ra_scale_position(RaScale scale, double value);
double ra_scale_value(RaScale scale, double position);

/* The median of the values with indices from `first` up to, but not including, `end`. */
double ra_series_median(const RaSeries *series, guint first, guint end);
