/* Locks a launch's GPUs against other runners, and samples their sensors during the launch. */
#pragma once

#include "launch/gpu/visible.h"

typedef struct RaGpuMonitor RaGpuMonitor;

/* `nvml` may be NULL. Without a GPU, the monitor does nothing. */
RaGpuMonitor *ra_gpu_monitor_new(const RaNvml *nvml, char **environment);
void ra_gpu_monitor_free(RaGpuMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGpuMonitor, ra_gpu_monitor_free)

/* Locks the GPUs until the monitor is freed. If another runner has locked one, sets *locked_gpu to
 * that GPU's name, and the caller must try again later. */
bool ra_gpu_monitor_try_lock(RaGpuMonitor *monitor, const char **locked_gpu,
                             GError **error) RA_MUST_CHECK;

void ra_gpu_monitor_sample(RaGpuMonitor *monitor);

/* Call after the launch. Returns a summary of the samples for the journal, or NULL if the launch
 * used no GPU. */
cJSON *ra_gpu_monitor_finish(RaGpuMonitor *monitor);
