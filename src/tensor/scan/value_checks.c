#include "tensor/scan/value_checks.h"

#include "base/number.h"
#include "tensor/scan/model/names.h"

enum {
    MIN_ZERO_ROWS = 4,         /* fewer are dead neurons or unused tokens */
    ROWS_PER_PADDING_ROW = 16, /* a vocabulary's padding is at most one row in so many */
};

/* No trained weights are this large, and f16 could not hold them. */
#define HUGE_RMS 1e6

static void check_finite(RaModel *model, RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    if (stats->nans == 0 && (stats->infinities == 0 || ra_name_may_be_infinite(tensor->name)))
        return;
    ra_model_report(
        model, tensor, RA_FOUND_NON_FINITE, "has %s in %s of its %s %s, first at element %s",
        stats->nans == 0         ? "Inf"
        : stats->infinities == 0 ? "NaN"
                                 : "NaN or Inf",
        ra_counted(stats->nans + stats->infinities).text, ra_counted(stats->blocks).text,
        ra_type_is_quantised(tensor->type) ? "block scales" : "values",
        ra_counted(stats->first_non_finite * tensor->type->block_values).text);
}

/* Training and padding leave whole rows of zeros. Damage seldom keeps to rows. */
static bool is_normal_zero_range(const RaModelTensor *tensor, uint64_t start, uint64_t length)
{
    /* A convolution's row is all that one output channel has. */
    uint64_t row =
        tensor->rank >= 4 ? tensor->elements / tensor->shape[0] : tensor->shape[tensor->rank - 1];
    if (start % row != 0 || length % row != 0)
        return false;
    bool is_padding = ra_name_is_vocabulary(tensor->name) && start + length == tensor->elements &&
                      length <= tensor->elements / ROWS_PER_PADDING_ROW;
    return is_padding || length < MIN_ZERO_ROWS * row;
}

static bool check_zero_range(RaModel *model, RaModelTensor *tensor, RaBlockRange zeros)
{
    uint64_t start = zeros.start * tensor->type->block_values;
    uint64_t length = zeros.length * tensor->type->block_values;
    if (zeros.length < RA_MIN_ZERO_RANGE_BYTES / tensor->type->block_bytes ||
        is_normal_zero_range(tensor, start, length))
        return false;
    ra_model_report(model, tensor, RA_FOUND_ZEROED,
                    "has a stretch of %s zeros from element %s, %s of the tensor",
                    ra_counted(length).text, ra_counted(start).text,
                    ra_number_percent((double)length / (double)tensor->elements).text);
    return true;
}

static void check_zeros(RaModel *model, RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    guint rank = ra_tensor_squeezed_rank(tensor);
    if (rank == 0 || !ra_name_is_weight(tensor->name))
        return;
    if (stats->trailing_zeros < stats->blocks) {
        RaBlockRange last = {stats->blocks - stats->trailing_zeros, stats->trailing_zeros};
        if (!check_zero_range(model, tensor, stats->longest_zeros))
            check_zero_range(model, tensor, last);
    } else if (rank >= 2) {
        ra_model_report(model, tensor, RA_FOUND_ALL_ZERO, "is a matrix of %s weights, all zero",
                        ra_counted(tensor->elements).text);
    } else if (g_str_has_suffix(tensor->name, "weight")) {
        ra_model_report(model, tensor, RA_FOUND_ZEROED, "is a vector of %s weights, all zero",
                        ra_counted(tensor->elements).text);
    }
}

static void check_f16_bits(RaModel *model, RaModelTensor *tensor)
{
    double as_f32 = ra_tensor_rms(tensor);
    double as_f16 = ra_f32_rms_as_f16(&tensor->stats);
    if (tensor->f32.kind == RA_F32_HIGH_HALF)
        ra_model_report(model, tensor, RA_FOUND_HIGH_HALF,
                        "holds f16 bits in the high half of each F32%s: its RMS reads %.3g and "
                        "should be %.3g",
                        tensor->f32.is_confirmed_by_source ? ", as the source shows" : "", as_f32,
                        as_f16);
    else if (tensor->f32.f16_hint == RA_F16_HINT_MAGNITUDES)
        ra_model_report(model, tensor, RA_FOUND_MAYBE_HIGH_HALF,
                        "has zero low halves and odd magnitudes, as f16 bits in the high half "
                        "would: its RMS reads %.3g, or %.3g as f16",
                        as_f32, as_f16);
    else if (tensor->f32.f16_hint == RA_F16_HINT_SOME_VALUES)
        ra_model_report(model, tensor, RA_FOUND_MAYBE_HIGH_HALF,
                        "has zero low halves in %s of its values, and those look like f16 bits",
                        ra_number_percent(ra_f32_zero_low_share(&tensor->stats)).text);
}

static void check_magnitude(RaModel *model, RaModelTensor *tensor)
{
    double rms = ra_tensor_rms(tensor);
    if (rms > HUGE_RMS && tensor->f32.kind != RA_F32_HIGH_HALF &&
        g_str_has_suffix(tensor->name, "weight"))
        ra_model_report(model, tensor, RA_FOUND_OUT_OF_SCALE,
                        "has an RMS of %.3g, far above any trained weight", rms);
}

void ra_scan_check_values(RaModel *model)
{
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        if (tensor->stats.blocks == 0)
            continue;
        check_finite(model, tensor);
        check_zeros(model, tensor);
        check_f16_bits(model, tensor);
        check_magnitude(model, tensor);
    }
}
