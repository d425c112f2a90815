/* A mean over positions, and its error by the method of batch means. Neighbouring positions depend
 * on one another, and overlapping windows score one token several times, so the unit is not the row
 * but a long stretch of the text, with every row of every window that falls in it. */
#pragma once

#include "tensor/kld/window_match.h"

#define RA_MAX_BATCHES 30

typedef struct {
    guint count;
    guint windows;
    guint stride;   /* 0 unless windows overlap */
    uint64_t span;  /* the positions of the text that some row scores */
    bool by_window; /* a batch is a number of whole windows */
} RaBatching;

RaBatching ra_batching_plan(const RaWindowMatch *match);

/* The batch of a window's row. `rows_before` counts the rows of all earlier windows. */
guint ra_batching_index(const RaBatching *batching, guint window, guint rows_before, guint row);

typedef struct {
    double sums[RA_MAX_BATCHES];
    guint counts[RA_MAX_BATCHES];
} RaBatches;

static inline void ra_batches_add(RaBatches *batches, guint batch, double value)
{
    batches->sums[batch] += value;
    batches->counts[batch]++;
}

/* NaN where there are too few values. */
typedef struct {
    double value;
    double stderr_;
    guint batches; /* one more than the error's degrees of freedom */
} RaEstimate;

RaEstimate ra_batches_mean(const RaBatches *batches);

typedef struct {
    double low;
    double high;
} RaMeanInterval;

/* The 95% interval of a mean of values that are never negative and have a long tail. */
RaMeanInterval ra_estimate_interval(RaEstimate mean);
