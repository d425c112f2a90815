/* Keeps other runners off a launch's GPUs, and samples their state while it runs. */
#pragma once

#include "launch/gpu/visible.h"

typedef struct RaGpuWatch RaGpuWatch;

/* `nvml` may be NULL. With no GPU, a watch does nothing. */
RaGpuWatch *ra_gpu_watch_new(const RaNvml *nvml, char **environment);
void ra_gpu_watch_free(RaGpuWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGpuWatch, ra_gpu_watch_free)

/* Takes the GPUs, until the watch is freed. If another runner has one, sets *busy to its name, and
 * must be called again. */
bool ra_gpu_watch_take(RaGpuWatch *watch, const char **busy, GError **error) RA_MUST_CHECK;

void ra_gpu_watch_sample(RaGpuWatch *watch);

/* What was seen, for the journal, once the launch is over; or NULL if it made no use of a GPU. */
cJSON *ra_gpu_watch_end(RaGpuWatch *watch);

/* Sums up a list of those for a record. */
cJSON *ra_gpu_conditions(const cJSON *launches);
