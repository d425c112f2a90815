/* Summarises the state of the GPUs over a task's launches, for a record's "conditions". */
#pragma once

#include "base/json/json.h"

/* An object with one member for each throttling reason in NVML's bit mask. */
cJSON *ra_gpu_throttle_reasons(guint64 mask);

/* `launches` is a list of the summaries from ra_gpu_monitor_finish(). */
cJSON *ra_gpu_conditions(const cJSON *launches);
