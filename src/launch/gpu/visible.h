/* The GPUs that a launch can use. */
#pragma once

#include "base/json/json.h"
#include "launch/gpu/nvml.h"

/* Those that CUDA_VISIBLE_DEVICES in `environment` names, in the order of the bus. Where that
 * cannot be told, it is all of them. The array borrows its RaGpu, and is empty if `nvml` is NULL.
 */
GPtrArray *ra_gpus_visible(const RaNvml *nvml, char **environment);

/* Adds their name, memory, driver and CUDA version to the "machine" section of a record. */
void ra_gpus_describe(const RaNvml *nvml, char **environment, cJSON *machine);
