#include "tensor/kld/batches.h"

#include "stats/distribution.h"

#include <math.h>

enum {
    FEWEST_BATCHES = 4,
    SHORTEST_BATCH = 16,
    BATCH_IN_ONE_WINDOW = 256,
    /* A window that straddles two batches ties them together, so few should. */
    OVERLAPPING_WINDOWS_IN_A_BATCH = 3,
};

RaBatching ra_batching_plan(const RaWindowMatch *lineup)
{
    RaBatching batching = {.windows = lineup->pairs->len, .span = lineup->positions};
    guint longest = 1;
    for (guint i = 0; i < batching.windows; i++)
        longest = MAX(longest, ra_window_match_pair(lineup, i)->rows);
    uint64_t count = batching.windows > 1 ? batching.windows : batching.span / BATCH_IN_ONE_WINDOW;
    if (lineup->stride > 0 && lineup->stride < longest) {
        batching.stride = lineup->stride;
        batching.span = (uint64_t)(batching.windows - 1) * lineup->stride + longest;
        count = batching.span / ((uint64_t)OVERLAPPING_WINDOWS_IN_A_BATCH * longest);
    }
    batching.by_window = batching.stride == 0 && batching.windows >= FEWEST_BATCHES;
    bool is_enough = batching.by_window || batching.span >= FEWEST_BATCHES * SHORTEST_BATCH;
    batching.count = is_enough ? (guint)CLAMP(count, FEWEST_BATCHES, RA_MOST_BATCHES) : 1;
    return batching;
}

guint ra_batching_place(const RaBatching *batching, guint window, guint rows_before, guint row)
{
    if (batching->by_window)
        return window * batching->count / batching->windows;
    uint64_t start = batching->stride > 0 ? (uint64_t)window * batching->stride : rows_before;
    return (guint)((start + row) * batching->count / batching->span);
}

RaEstimate ra_batches_mean(const RaBatches *batches)
{
    RaEstimate mean = {NAN, NAN, 0};
    double sum = 0;
    double count = 0;
    for (guint i = 0; i < RA_MOST_BATCHES; i++) {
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
    for (guint i = 0; i < RA_MOST_BATCHES; i++) {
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
    /* On the log scale, which follows the skew and stays above zero. */
    double factor = exp(ra_t_critical(0.05, mean.batches - 1) * mean.stderr_ / mean.value);
    return (RaMeanInterval){mean.value / factor, mean.value * factor};
}
