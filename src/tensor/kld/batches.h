/* The mean of a value over positions, and its standard error by the method of batch means.
 * Neighbouring positions are correlated, and overlapping windows score a token several times, so
 * rows are not independent. A batch is a long section of the text, and contains every row of every
 * window that scores that section. */
#pragma once

#include "tensor/kld/window_match.h"

#define RA_MAX_BATCHES 30

/* How the rows are divided into batches. */
typedef struct {
    guint count;
    guint windows;
    guint stride;   /* 0 unless windows overlap */
    uint64_t span;  /* the number of positions in the text that at least one row scores */
    bool by_window; /* whether batches begin and end at window boundaries */
} RaBatching;

RaBatching ra_batching_plan(const RaWindowMatch *match);

/* The batch that a row belongs to. `rows_before` is the number of rows in all earlier windows. */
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

/* `value` is NaN if there are no values, and `stderr_` is NaN with fewer than two batches. */
typedef struct {
    double value;
    double stderr_;
    guint batches; /* the standard error has batches - 1 degrees of freedom */
} RaEstimate;

RaEstimate ra_batches_mean(const RaBatches *batches);

typedef struct {
    double low;
    double high;
} RaMeanInterval;

/* The 95% confidence interval for the mean of non-negative values with a long upper tail. */
RaMeanInterval ra_estimate_interval(RaEstimate mean);
