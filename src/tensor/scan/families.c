#include "tensor/scan/families.h"

#include "base/number.h"
#include "stats/summary.h"
#include "tensor/scan/model/names.h"

#include <math.h>

/* Healthy layers can differ widely in scale, but then other layers fill the range between them. So
 * an outlier must be far from the median, and also separated from the other layers by a gap. */
#define WEIGHT_OUTLIER_RATIO 20.0
#define BIAS_OUTLIER_RATIO 1000.0 /* a small bias is never an outlier */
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

/* The RMS to compare across layers, or NaN if it would mean nothing. A tensor with misplaced f16
 * bits uses its f16 RMS, so that the one fault is not reported twice. */
static double comparable_rms(const RaModelTensor *tensor)
{
    double rms = tensor->f32.kind == RA_F32_HIGH_HALF ? f16_rms(tensor) : ra_tensor_rms(tensor);
    bool is_comparable =
        ra_type_is_self_contained(tensor->type) && tensor->elements >= MIN_ELEMENTS;
    return is_comparable && rms > 0 ? rms : NAN;
}

/* The statistic for each member where it is finite, in ascending order. */
static GArray *sorted_values(const RaFamily *family, Statistic *statistic)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < family->members->len; i++) {
        double value = statistic(family->members->pdata[i]);
        if (isfinite(value))
            g_array_append_val(values, value);
    }
    ra_sort((void *)values->data, values->len);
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
    /* Extend low..high from the median in both directions, up to the first gap. */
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
        if (!(is_large || is_small) || ra_tensor_has_finding(tensor, RA_FINDING_SCAN_HUGE_WEIGHTS))
            continue;
        double ratio = is_large ? rms / median_rms : median_rms / rms;
        ra_model_report_tensor(
            model, tensor,
            is_large ? RA_FINDING_SCAN_LARGER_THAN_FAMILY : RA_FINDING_SCAN_SMALLER_THAN_FAMILY,
            RA_ARGS(ra_arg_number("ratio", ra_number_round(ratio, 2)), ra_arg_number("rms", rms),
                    ra_arg_number("median", median_rms)));
    }
}
