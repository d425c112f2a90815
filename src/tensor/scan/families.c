#include "tensor/scan/families.h"

#include "base/number.h"
#include "stats/summary.h"
#include "tensor/floats.h"
#include "tensor/scan/model/names.h"

#include <math.h>

/* Healthy layers can lie far apart, but others fill the range between them. So a layer must be far
 * from the median, and beyond a gap. */
#define WEIGHT_OUTLIER_RATIO 20.0
#define BIAS_OUTLIER_RATIO 1000.0 /* and a bias can be as small as it likes */
#define MIN_GAP_RATIO 8.0

enum { MIN_MEMBERS = 3, MIN_ELEMENTS = 16 };

typedef double Statistic(const RaModelTensor *tensor);

static double zero_low_share(const RaModelTensor *tensor)
{
    return tensor->f32.kind ? ra_f32_zero_low_share(&tensor->stats) : NAN;
}

static double f32_rms(const RaModelTensor *tensor)
{
    return tensor->f32.kind ? ra_tensor_rms(tensor) : NAN;
}

static double f16_rms(const RaModelTensor *tensor)
{
    return tensor->f32.kind ? ra_f32_rms_as_f16(&tensor->stats) : NAN;
}

static double f16_to_f32_ratio(const RaModelTensor *tensor)
{
    return f16_rms(tensor) / f32_rms(tensor);
}

/* The RMS, where it says something that can be compared. A known fault is not counted again. */
static double comparable_rms(const RaModelTensor *tensor)
{
    double rms = tensor->f32.kind == RA_F32_HIGH_HALF ? f16_rms(tensor) : ra_tensor_rms(tensor);
    bool is_comparable =
        ra_type_is_self_contained(tensor->type) && tensor->elements >= MIN_ELEMENTS;
    return is_comparable && rms > 0 ? rms : NAN;
}

/* The finite figures of the members, in rising order. */
static GArray *sorted_values(const RaFamily *family, Statistic *statistic)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < family->members->len; i++) {
        double value = statistic(family->members->pdata[i]);
        if (isfinite(value))
            g_array_append_val(values, value);
    }
    g_array_sort(values, ra_doubles_ascending);
    return values;
}

static double median(const RaFamily *family, Statistic *statistic)
{
    g_autoptr(GArray) values = sorted_values(family, statistic);
    return ra_median((const void *)values->data, values->len);
}

static void free_family(void *data)
{
    RaFamily *family = data;
    g_free(family->name);
    g_ptr_array_unref(family->members);
    g_free(family);
}

GPtrArray *ra_families_group(const RaModel *model)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        if (tensor->stats.blocks == 0)
            continue;
        g_autofree char *name = ra_name_family(tensor->name);
        RaFamily *family = g_hash_table_lookup(by_name, name);
        if (!family) {
            family = g_new(RaFamily, 1);
            *family = (RaFamily){.name = g_steal_pointer(&name), .members = g_ptr_array_new()};
            g_ptr_array_add(families, family);
            g_hash_table_insert(by_name, family->name, family);
        }
        g_ptr_array_add(family->members, tensor);
        family->kinds[tensor->f32.kind]++;
    }
    for (guint i = 0; i < families->len; i++) {
        RaFamily *family = families->pdata[i];
        family->rms = median(family, ra_tensor_rms);
        family->zero_low_share = median(family, zero_low_share);
        family->f32_rms = median(family, f32_rms);
        family->f16_rms = median(family, f16_rms);
        family->f16_to_f32_ratio = median(family, f16_to_f32_ratio);
    }
    return families;
}

void ra_family_check_scale(const RaFamily *family, RaModel *model)
{
    g_autoptr(GArray) sorted = sorted_values(family, comparable_rms);
    if (sorted->len < MIN_MEMBERS)
        return;
    const double *scales = (const void *)sorted->data;
    guint low = (sorted->len - 1) / 2;
    guint high = low;
    double median_rms = scales[low];
    while (low > 0 && scales[low] < MIN_GAP_RATIO * scales[low - 1])
        low--;
    while (high + 1 < sorted->len && scales[high + 1] < MIN_GAP_RATIO * scales[high])
        high++;

    bool is_weight = ra_name_is_weight(family->name);
    for (guint i = 0; i < family->members->len; i++) {
        RaModelTensor *tensor = family->members->pdata[i];
        double rms = comparable_rms(tensor);
        bool is_large = rms > scales[high] &&
                        rms >= median_rms * (is_weight ? WEIGHT_OUTLIER_RATIO : BIAS_OUTLIER_RATIO);
        bool is_small = is_weight && rms < scales[low] && rms <= median_rms / WEIGHT_OUTLIER_RATIO;
        if ((is_large || is_small) && !ra_tensor_has_finding(tensor, RA_FOUND_OUT_OF_SCALE))
            ra_model_report(
                model, tensor, RA_FOUND_OUT_OF_SCALE,
                "is %s times %s than in the median layer, with an RMS of %.3g against %.3g",
                ra_number_count(ra_number_round(is_large ? rms / median_rms : median_rms / rms, 2))
                    .text,
                is_large ? "larger" : "smaller", rms, median_rms);
    }
}
