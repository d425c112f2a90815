#include "launch/gpu/nvml.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)

/* NVML's constants and structs are declared here, so that building needs no CUDA toolkit. */
enum { SUCCESS = 0, SENSOR_OF_GPU = 0, CLOCK_OF_SM = 1, MAX_PROCESSES = 256 };

typedef struct {
    unsigned long long total, free, used;
} Memory;

typedef struct {
    unsigned gpu, memory;
} Utilisation;

typedef struct {
    unsigned pid;
    unsigned long long memory;
    unsigned instances[2];
} Process;

struct RaNvmlCalls {
    void *library;
    int (*start)(void);
    int (*stop)(void);
    int (*driver)(char *, unsigned);
    int (*cuda)(int *);
    int (*count)(unsigned *);
    int (*handle)(unsigned, void **);
    int (*name)(void *, char *, unsigned);
    int (*uuid)(void *, char *, unsigned);
    int (*memory)(void *, Memory *);
    int (*temperature)(void *, int, unsigned *);
    int (*clock)(void *, int, unsigned *);
    int (*utilisation)(void *, Utilisation *);
    int (*throttling)(void *, unsigned long long *);
    int (*processes)(void *, unsigned *, Process *);
};

/* A function pointer is NULL if this version of the driver lacks the function. */
#define SUCCEEDS(call, ...) ((call) && (call)(__VA_ARGS__) == SUCCESS)

static void load_functions(RaNvmlCalls *calls)
{
    const struct {
        void *slot;
        const char *name;
    } symbols[] = {
        {&calls->start, "nvmlInit_v2"},
        {&calls->stop, "nvmlShutdown"},
        {&calls->driver, "nvmlSystemGetDriverVersion"},
        {&calls->cuda, "nvmlSystemGetCudaDriverVersion"},
        {&calls->count, "nvmlDeviceGetCount_v2"},
        {&calls->handle, "nvmlDeviceGetHandleByIndex_v2"},
        {&calls->name, "nvmlDeviceGetName"},
        {&calls->uuid, "nvmlDeviceGetUUID"},
        {&calls->memory, "nvmlDeviceGetMemoryInfo"},
        {&calls->temperature, "nvmlDeviceGetTemperature"},
        {&calls->clock, "nvmlDeviceGetClockInfo"},
        {&calls->utilisation, "nvmlDeviceGetUtilizationRates"},
        {&calls->throttling, "nvmlDeviceGetCurrentClocksThrottleReasons"},
        {&calls->processes, "nvmlDeviceGetComputeRunningProcesses_v3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *address = dlsym(calls->library, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
}

static void list_gpus(RaNvml *nvml)
{
    const RaNvmlCalls *calls = nvml->calls;
    unsigned count = 0;
    for (unsigned i = 0; SUCCEEDS(calls->count, &count) && i < count; i++) {
        RaGpu gpu = {0};
        Memory memory;
        if (!SUCCEEDS(calls->handle, i, &gpu.handle) ||
            !SUCCEEDS(calls->name, gpu.handle, gpu.name, sizeof gpu.name) ||
            !SUCCEEDS(calls->uuid, gpu.handle, gpu.uuid, sizeof gpu.uuid))
            continue;
        gpu.memory_mib =
            SUCCEEDS(calls->memory, gpu.handle, &memory) ? (double)memory.total / MIB : NAN;
        g_array_append_val(nvml->gpus, gpu);
    }
    int version = 0;
    if (SUCCEEDS(calls->cuda, &version))
        g_snprintf(nvml->cuda, sizeof nvml->cuda, "%d.%d", version / 1000, version % 1000 / 10);
    if (!SUCCEEDS(calls->driver, nvml->driver, sizeof nvml->driver))
        *nvml->driver = '\0';
}

RaNvml *ra_nvml_open(void)
{
    /* The library is never unloaded, because it may leave threads and exit handlers behind. */
    RaNvmlCalls calls = {.library = dlopen("libnvidia-ml.so.1", RTLD_NOW)};
    if (!calls.library)
        return NULL;
    load_functions(&calls);
    if (!calls.start || !calls.stop || calls.start() != SUCCESS)
        return NULL;
    RaNvml *nvml = g_new0(RaNvml, 1);
    nvml->calls = g_memdup2(&calls, sizeof calls);
    nvml->gpus = g_array_new(FALSE, FALSE, sizeof(RaGpu));
    list_gpus(nvml);
    if (nvml->gpus->len == 0)
        g_clear_pointer(&nvml, ra_nvml_close);
    return nvml;
}

void ra_nvml_close(RaNvml *nvml)
{
    nvml->calls->stop();
    g_array_unref(nvml->gpus);
    g_free(nvml->calls);
    g_free(nvml);
}

RaGpuReading ra_nvml_read(const RaNvml *nvml, const RaGpu *gpu)
{
    const RaNvmlCalls *calls = nvml->calls;
    RaGpuReading reading = {NAN, NAN, NAN, NAN, 0};
    Memory memory;
    Utilisation utilisation;
    unsigned value;
    unsigned long long reasons;
    if (SUCCEEDS(calls->memory, gpu->handle, &memory))
        reading.used_mib = (double)memory.used / MIB;
    if (SUCCEEDS(calls->temperature, gpu->handle, SENSOR_OF_GPU, &value))
        reading.temperature_c = value;
    if (SUCCEEDS(calls->clock, gpu->handle, CLOCK_OF_SM, &value))
        reading.clock_mhz = value;
    if (SUCCEEDS(calls->utilisation, gpu->handle, &utilisation))
        reading.busy_pct = utilisation.gpu;
    if (SUCCEEDS(calls->throttling, gpu->handle, &reasons))
        reading.throttling = reasons;
    return reading;
}

guint ra_nvml_count_processes(const RaNvml *nvml, const RaGpu *gpu)
{
    Process processes[MAX_PROCESSES];
    unsigned count = MAX_PROCESSES;
    return SUCCEEDS(nvml->calls->processes, gpu->handle, &count, processes) ? count : 0;
}
