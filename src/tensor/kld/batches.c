#include "tensor/kld/batches.h"

#include "stats/distribution.h"

#include <math.h>

enum {
    MIN_BATCHES = 4,
    MIN_BATCH_POSITIONS = 16,
    SINGLE_WINDOW_BATCH_POSITIONS = 256,
    /* A window that spans two batches correlates them. Long batches make such windows rare. */
    OVERLAPPING_WINDOWS_PER_BATCH = 3,
};

RaBatching ra_batching_plan(const RaWindowMatch *match)
{
    RaBatching batching = {.windows = match->pairs->len, .span = match->positions};
    guint max_rows = 1;
    for (guint i = 0; i < batching.windows; i++)
        max_rows = MAX(max_rows, ra_window_match_pair(match, i)->rows);
    uint64_t count =
        batching.windows > 1 ? batching.windows : batching.span / SINGLE_WINDOW_BATCH_POSITIONS;
    if (match->stride > 0 && match->stride < max_rows) {
        batching.stride = match->stride;
        batching.span = (uint64_t)(batching.windows - 1) * match->stride + max_rows;
        count = batching.span / ((uint64_t)OVERLAPPING_WINDOWS_PER_BATCH * max_rows);
    }
    batching.by_window = batching.stride == 0 && batching.windows >= MIN_BATCHES;
    bool has_enough_positions =
        batching.by_window || batching.span >= MIN_BATCHES * MIN_BATCH_POSITIONS;
    batching.count = has_enough_positions ? (guint)CLAMP(count, MIN_BATCHES, RA_MAX_BATCHES) : 1;
    return batching;
}

guint ra_batching_index(const RaBatching *batching, guint window, guint rows_before, guint row)
{
    if (batching->by_window)
        return window * batching->count / batching->windows;
    uint64_t start = batching->stride > 0 ? (uint64_t)window * batching->stride : rows_before;
    return (guint)((start + row) * batching->count / batching->span);
}

RaEstimate ra_batches_mean(const RaBatches *batches)
{
    RaEstimate mean = {.value = NAN, .stderr_ = NAN};
    double sum = 0;
    double count = 0;
    for (guint i = 0; i < RA_MAX_BATCHES; i++) {
        sum += batches->sums[i];
        count += batches->counts[i];
        mean.batches += batches->counts[i] > 0;
    }
    if (count > 0)
        mean.value = sum / count;
    if (mean.batches < 2)
        return mean;
    /* The cluster-robust variance, with Bell and McCaffrey's correction for unequal batches. */
    double squares = 0;
    for (guint i = 0; i < RA_MAX_BATCHES; i++) {
        double residual = batches->sums[i] - batches->counts[i] * mean.value;
        squares += residual * residual / (1 - batches->counts[i] / count);
    }
    mean.stderr_ = sqrt(squares) / count;
    return mean;
}

RaMeanInterval ra_estimate_interval(RaEstimate mean)
{
    if (isnan(mean.stderr_))
        return (RaMeanInterval){NAN, NAN};
    if (mean.value == 0)
        return (RaMeanInterval){0, 0};
    /* The interval is symmetric on the log scale, so it follows the skew and stays above zero. */
    double factor = exp(ra_t_critical(0.05, mean.batches - 1) * mean.stderr_ / mean.value);
    return (RaMeanInterval){mean.value / factor, mean.value * factor};
}
