/* Reads GPU names and sensors through NVML, the management library in NVIDIA's driver. The library
 * is loaded at run time, so machines without it work too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    void *handle;
    char name[96];
    char uuid[96];
    double memory_mib;
} RaGpu;

typedef struct RaNvmlCalls RaNvmlCalls;

typedef struct {
    GArray *gpus; /* RaGpu, in the order of the PCI bus */
    char driver[96];
    char cuda[16];
    RaNvmlCalls *calls;
} RaNvml;

/* Returns NULL if the machine has no library, no driver or no GPU. */
RaNvml *ra_nvml_open(void);
void ra_nvml_close(RaNvml *nvml);

/* A value that the GPU does not report is NaN. */
typedef struct {
    double used_mib;
    double temperature_c;
    double clock_mhz;
    double busy_pct;
    guint64 throttling; /* NVML's bit mask of throttling reasons */
} RaGpuReading;

RaGpuReading ra_nvml_read(const RaNvml *nvml, const RaGpu *gpu);

/* The number of compute processes on the GPU. */
guint ra_nvml_count_processes(const RaNvml *nvml, const RaGpu *gpu);
