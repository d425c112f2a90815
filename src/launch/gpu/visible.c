#include "launch/gpu/visible.h"

#include "base/json/print.h"

#include <math.h>

static const RaGpu *gpu_at(const RaNvml *nvml, guint index)
{
    return &g_array_index(nvml->gpus, RaGpu, index);
}

/* CUDA numbers unlike GPUs fastest first, which NVML does not know, unless it is told otherwise. */
static bool numbers_agree(const RaNvml *nvml, char **environment)
{
    bool are_alike = true;
    for (guint i = 1; i < nvml->gpus->len; i++)
        are_alike &= g_str_equal(gpu_at(nvml, i)->name, gpu_at(nvml, 0)->name);
    return are_alike ||
           g_strcmp0(g_environ_getenv(environment, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID") == 0;
}

/* Marks the GPUs that one entry of the list may mean, and tells whether there are any. */
static bool mark(const RaNvml *nvml, const char *entry, bool trusts_numbers, bool *is_visible)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(entry, 10, 0, nvml->gpus->len - 1, &number, NULL);
    bool is_found = false;
    for (guint i = 0; i < nvml->gpus->len; i++) {
        bool matches = is_number ? number == i || !trusts_numbers
                                 : g_str_has_prefix(entry, "MIG-") ||
                                       (g_str_has_prefix(entry, "GPU-") &&
                                        g_str_has_prefix(gpu_at(nvml, i)->uuid, entry));
        is_visible[i] |= matches;
        is_found |= matches;
    }
    return is_found;
}

GPtrArray *ra_gpus_visible(const RaNvml *nvml, char **environment)
{
    GPtrArray *gpus = g_ptr_array_new();
    if (!nvml)
        return gpus;
    const char *list = g_environ_getenv(environment, "CUDA_VISIBLE_DEVICES");
    g_autofree bool *is_visible = g_new0(bool, nvml->gpus->len);
    g_auto(GStrv) entries = g_strsplit(list ? list : "", ",", -1);
    bool trusts_numbers = numbers_agree(nvml, environment);
    /* Like CUDA, it stops at the first entry that names none. */
    for (char **entry = entries; *entry; entry++)
        if (!mark(nvml, g_strstrip(*entry), trusts_numbers, is_visible))
            break;
    for (guint i = 0; i < nvml->gpus->len; i++)
        if (!list || is_visible[i])
            g_ptr_array_add(gpus, (RaGpu *)gpu_at(nvml, i));
    return gpus;
}

void ra_gpus_describe(const RaNvml *nvml, char **environment, cJSON *machine)
{
    g_autoptr(GPtrArray) gpus = ra_gpus_visible(nvml, environment);
    g_autoptr(GString) names = g_string_new(NULL);
    double memory_mib = 0;
    guint alike = 0;
    for (guint i = 0; i < gpus->len; i++) {
        const RaGpu *gpu = gpus->pdata[i];
        memory_mib += gpu->memory_mib;
        alike++;
        if (i + 1 < gpus->len && g_str_equal(gpu->name, ((RaGpu *)gpus->pdata[i + 1])->name))
            continue;
        g_string_append(names, names->len > 0 ? ", " : "");
        if (alike > 1)
            g_string_append_printf(names, "%u x ", alike);
        g_string_append(names, gpu->name);
        alike = 0;
    }
    if (gpus->len == 0)
        return;
    ra_json_add_string(machine, "gpu", names->str);
    ra_json_add_number(machine, "vram_gb", round(memory_mib / 1024));
    ra_json_add_string(machine, "driver", nvml->driver);
    ra_json_add_string(machine, "cuda", nvml->cuda);
}
