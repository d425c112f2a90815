#include "launch/gpu/monitor.h"

#include "base/json/print.h"
#include "launch/gpu/conditions.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIN_USED_MIB 64 /* below this a launch did not use the GPU: a CUDA context takes more */
#define BUSY_PCT 50     /* clocks count only above this load, since an idle GPU lowers its clock */

struct RaGpuMonitor {
    const RaNvml *nvml;
    GPtrArray *gpus;
    GArray *locks; /* a file descriptor for each GPU that is locked so far */
    double used_before_mib;
    double peak_mib;
    double temperature_c;
    double clock_sum;
    guint busy_samples;
    guint64 throttling;
    guint other_processes;
};

RaGpuMonitor *ra_gpu_monitor_new(const RaNvml *nvml, char **environment)
{
    const RaGpuMonitor monitor = {.nvml = nvml,
                                  .gpus = ra_gpus_visible(nvml, environment),
                                  .locks = g_array_new(FALSE, FALSE, sizeof(int)),
                                  .temperature_c = NAN};
    return g_memdup2(&monitor, sizeof monitor);
}

void ra_gpu_monitor_free(RaGpuMonitor *monitor)
{
    for (guint i = 0; i < monitor->locks->len; i++)
        close(g_array_index(monitor->locks, int, i));
    g_array_unref(monitor->locks);
    g_ptr_array_unref(monitor->gpus);
    g_free(monitor);
}

/* The lock is in /tmp and not $TMPDIR, because all users and jobs must use the same file. Read
 * permission is enough for flock(). */
static int open_lock(const RaGpu *gpu, GError **error)
{
    g_autofree char *path = g_strconcat("/tmp/reproaudit-", gpu->uuid, ".lock", NULL);
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int lock = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (lock >= 0)
        fchmod(lock, 0444);
    else if ((lock = open(path, flags)) < 0)
        ra_fail(error, "%s: cannot open: %s", path, g_strerror(errno));
    return lock;
}

/* Called just before and after a launch, when any process on the GPU belongs to someone else.
 * During the launch its own processes cannot be identified, because inside a container NVML
 * reports the host's process ids. */
static void count_other_processes(RaGpuMonitor *monitor)
{
    guint count = 0;
    for (guint i = 0; i < monitor->gpus->len; i++)
        count += ra_nvml_count_processes(monitor->nvml, monitor->gpus->pdata[i]);
    monitor->other_processes = MAX(monitor->other_processes, count);
}

bool ra_gpu_monitor_try_lock(RaGpuMonitor *monitor, const char **locked_gpu, GError **error)
{
    /* Every runner locks GPUs in PCI bus order, which prevents deadlock. */
    for (*locked_gpu = NULL; monitor->locks->len < monitor->gpus->len;) {
        const RaGpu *gpu = monitor->gpus->pdata[monitor->locks->len];
        int lock = open_lock(gpu, error);
        if (lock < 0)
            return false;
        if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
            close(lock);
            *locked_gpu = gpu->name;
            return true;
        }
        g_array_append_val(monitor->locks, lock);
    }
    for (guint i = 0; i < monitor->gpus->len; i++)
        monitor->used_before_mib += ra_nvml_read(monitor->nvml, monitor->gpus->pdata[i]).used_mib;
    count_other_processes(monitor);
    return true;
}

void ra_gpu_monitor_sample(RaGpuMonitor *monitor)
{
    double used_mib = 0;
    for (guint i = 0; i < monitor->gpus->len; i++) {
        RaGpuReading reading = ra_nvml_read(monitor->nvml, monitor->gpus->pdata[i]);
        used_mib += reading.used_mib;
        monitor->temperature_c = fmax(monitor->temperature_c, reading.temperature_c);
        if (reading.busy_pct >= BUSY_PCT) {
            monitor->clock_sum += reading.clock_mhz;
            monitor->busy_samples++;
            monitor->throttling |= reading.throttling;
        }
    }
    monitor->peak_mib = fmax(monitor->peak_mib, used_mib - monitor->used_before_mib);
}

cJSON *ra_gpu_monitor_finish(RaGpuMonitor *monitor)
{
    if (monitor->peak_mib < MIN_USED_MIB && monitor->busy_samples == 0)
        return NULL;
    count_other_processes(monitor);
    cJSON *summary = cJSON_CreateObject();
    ra_json_add_number(summary, "peak_vram_mib", round(monitor->peak_mib));
    ra_json_add_number(summary, "temperature_c", monitor->temperature_c);
    if (monitor->busy_samples > 0)
        ra_json_add_number(summary, "clock_mhz", round(monitor->clock_sum / monitor->busy_samples));
    cJSON_AddNumberToObject(summary, "other_processes", monitor->other_processes);
    ra_json_add_if_not_empty(summary, "throttled_by", ra_gpu_throttle_reasons(monitor->throttling));
    return summary;
}
