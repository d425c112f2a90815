#include "launch/gpu/monitor.h"

#include "base/json/print.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEAST_USE_MIB 64 /* a CUDA context alone takes more */
#define BUSY_PCT 50      /* an idle GPU lowers its clock, and that is no fault */

static const struct {
    guint64 mask;
    const char *word;
} throttle_reasons[] = {
    {0x04, "power cap"},
    {0x20 | 0x40, "heat"},
    {0x08 | 0x80, "hardware slowdown"},
};

struct RaGpuWatch {
    const RaNvml *nvml;
    GPtrArray *gpus;
    GArray *locks; /* a descriptor for each GPU that has been taken */
    double used_before_mib;
    double peak_mib;
    double temperature_c;
    double clock_sum;
    guint busy_samples;
    guint64 throttling;
    guint other_processes;
};

RaGpuWatch *ra_gpu_watch_new(const RaNvml *nvml, char **environment)
{
    const RaGpuWatch watch = {.nvml = nvml,
                              .gpus = ra_gpus_visible(nvml, environment),
                              .locks = g_array_new(FALSE, FALSE, sizeof(int)),
                              .temperature_c = NAN};
    return g_memdup2(&watch, sizeof watch);
}

void ra_gpu_watch_free(RaGpuWatch *watch)
{
    for (guint i = 0; i < watch->locks->len; i++)
        close(g_array_index(watch->locks, int, i));
    g_array_unref(watch->locks);
    g_ptr_array_unref(watch->gpus);
    g_free(watch);
}

/* In /tmp itself, since all users and jobs must meet at one file. Each needs only to read it. */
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

/* Before and after a launch, any process is another's. During it they cannot be told apart, since
 * in a container NVML gives the ids that the host uses. */
static void count_others(RaGpuWatch *watch)
{
    guint count = 0;
    for (guint i = 0; i < watch->gpus->len; i++)
        count += ra_nvml_count_processes(watch->nvml, watch->gpus->pdata[i]);
    watch->other_processes = MAX(watch->other_processes, count);
}

bool ra_gpu_watch_take(RaGpuWatch *watch, const char **busy, GError **error)
{
    /* Every runner takes them in the order of the bus, so none can wait for another in a ring. */
    for (*busy = NULL; watch->locks->len < watch->gpus->len;) {
        const RaGpu *gpu = watch->gpus->pdata[watch->locks->len];
        int lock = open_lock(gpu, error);
        if (lock < 0)
            return false;
        if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
            close(lock);
            *busy = gpu->name;
            return true;
        }
        g_array_append_val(watch->locks, lock);
    }
    for (guint i = 0; i < watch->gpus->len; i++)
        watch->used_before_mib += ra_nvml_read(watch->nvml, watch->gpus->pdata[i]).used_mib;
    count_others(watch);
    return true;
}

void ra_gpu_watch_sample(RaGpuWatch *watch)
{
    double used_mib = 0;
    for (guint i = 0; i < watch->gpus->len; i++) {
        RaGpuReading reading = ra_nvml_read(watch->nvml, watch->gpus->pdata[i]);
        used_mib += reading.used_mib;
        watch->temperature_c = fmax(watch->temperature_c, reading.temperature_c);
        if (reading.busy_pct >= BUSY_PCT) {
            watch->clock_sum += reading.clock_mhz;
            watch->busy_samples++;
            watch->throttling |= reading.throttling;
        }
    }
    watch->peak_mib = fmax(watch->peak_mib, used_mib - watch->used_before_mib);
}

cJSON *ra_gpu_watch_end(RaGpuWatch *watch)
{
    if (watch->peak_mib < LEAST_USE_MIB && watch->busy_samples == 0)
        return NULL;
    count_others(watch);
    cJSON *seen = cJSON_CreateObject();
    ra_json_add_number(seen, "peak_vram_mib", round(watch->peak_mib));
    ra_json_add_number(seen, "temperature_c", watch->temperature_c);
    if (watch->busy_samples > 0)
        ra_json_add_number(seen, "clock_mhz", round(watch->clock_sum / watch->busy_samples));
    cJSON_AddNumberToObject(seen, "other_processes", watch->other_processes);
    cJSON *reasons = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(throttle_reasons); i++)
        if (watch->throttling & throttle_reasons[i].mask)
            cJSON_AddTrueToObject(reasons, throttle_reasons[i].word);
    ra_json_add_filled(seen, "throttled_by", reasons);
    return seen;
}

static double extreme(const cJSON *launches, const char *key, double (*choose)(double, double))
{
    double value = NAN;
    for (const cJSON *launch = launches->child; launch; launch = launch->next)
        value = choose(value, ra_json_get_number(launch, key));
    return value;
}

cJSON *ra_gpu_conditions(const cJSON *launches)
{
    guint throttled = 0;
    guint shared = 0;
    for (const cJSON *launch = launches->child; launch; launch = launch->next) {
        throttled += ra_json_get(launch, "throttled_by") != NULL;
        shared += ra_json_get_number(launch, "other_processes") > 0;
    }
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(throttle_reasons); i++) {
        const cJSON *launch = launches->child;
        while (launch &&
               !ra_json_get(ra_json_get(launch, "throttled_by"), throttle_reasons[i].word))
            launch = launch->next;
        if (launch)
            g_string_append_printf(reasons, reasons->len > 0 ? ", %s" : "%s",
                                   throttle_reasons[i].word);
    }
    cJSON *conditions = cJSON_CreateObject();
    cJSON_AddNumberToObject(conditions, "launches", cJSON_GetArraySize(launches));
    cJSON_AddNumberToObject(conditions, "throttled_launches", throttled);
    cJSON_AddNumberToObject(conditions, "shared_launches", shared);
    ra_json_add_string(conditions, "throttled_by", reasons->str);
    ra_json_add_number(conditions, "peak_vram_mib", extreme(launches, "peak_vram_mib", fmax));
    ra_json_add_number(conditions, "hottest_c", extreme(launches, "temperature_c", fmax));
    ra_json_add_number(conditions, "lowest_clock_mhz", extreme(launches, "clock_mhz", fmin));
    ra_json_add_number(conditions, "highest_clock_mhz", extreme(launches, "clock_mhz", fmax));
    return conditions;
}
