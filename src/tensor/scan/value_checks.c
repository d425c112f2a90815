#include "tensor/scan/value_checks.h"

#include "tensor/scan/model/names.h"

enum {
    MIN_ZERO_ROWS = 4,         /* fewer rows of zeros are dead neurons or unused tokens */
    ROWS_PER_PADDING_ROW = 16, /* padding is at most a sixteenth of a vocabulary */
};

/* No trained weights are this large, and f16 could not store them. */
#define HUGE_RMS 1e6

static void check_finite(RaModel *model, RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    if (stats->nans == 0 && (stats->infinities == 0 || ra_name_may_be_infinite(tensor->name)))
        return;
    ra_model_report_tensor(
        model, tensor,
        ra_type_is_quantised(tensor->type) ? RA_FINDING_SCAN_NON_FINITE_SCALES
                                           : RA_FINDING_SCAN_NON_FINITE_VALUES,
        RA_ARGS(ra_arg_flag("nan", stats->nans > 0), ra_arg_flag("inf", stats->infinities > 0),
                ra_arg_count("count", stats->nans + stats->infinities),
                ra_arg_count("total", stats->blocks),
                ra_arg_count("element", stats->first_non_finite * tensor->type->block_values)));
}

/* Training and padding leave complete rows of zeros. Damage seldom starts and ends with a row. */
static bool is_normal_zero_range(const RaModelTensor *tensor, uint64_t start, uint64_t length)
{
    /* In a convolution, a row is all the weights of one output channel. */
    uint64_t row =
        tensor->rank >= 4 ? tensor->elements / tensor->shape[0] : tensor->shape[tensor->rank - 1];
    if (start % row != 0 || length % row != 0)
        return false;
    bool is_padding = ra_name_is_vocabulary(tensor->name) && start + length == tensor->elements &&
                      length <= tensor->elements / ROWS_PER_PADDING_ROW;
    return is_padding || length < MIN_ZERO_ROWS * row;
}

/* Returns whether it added a finding. */
static bool check_zero_range(RaModel *model, RaModelTensor *tensor, RaBlockRange zeros)
{
    uint64_t start = zeros.start * tensor->type->block_values;
    uint64_t length = zeros.length * tensor->type->block_values;
    if (zeros.length < RA_MIN_ZERO_RANGE_BYTES / tensor->type->block_bytes ||
        is_normal_zero_range(tensor, start, length))
        return false;
    ra_model_report_tensor(
        model, tensor, RA_FINDING_SCAN_ZERO_RANGE,
        RA_ARGS(ra_arg_count("count", length), ra_arg_count("element", start),
                ra_arg_number("share", (double)length / (double)tensor->elements)));
    return true;
}

static void check_zeros(RaModel *model, RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    guint rank = ra_tensor_squeezed_rank(tensor);
    if (rank == 0 || !ra_name_is_weight(tensor->name))
        return;
    if (stats->trailing_zeros < stats->blocks) {
        RaBlockRange trailing = {stats->blocks - stats->trailing_zeros, stats->trailing_zeros};
        if (!check_zero_range(model, tensor, stats->longest_zeros))
            check_zero_range(model, tensor, trailing);
    } else if (rank >= 2 || g_str_has_suffix(tensor->name, "weight")) {
        ra_model_report_tensor(
            model, tensor, rank >= 2 ? RA_FINDING_SCAN_ZERO_MATRIX : RA_FINDING_SCAN_ZERO_VECTOR,
            RA_ARGS(ra_arg_count("count", tensor->elements)));
    }
}

static void check_f16_bits(RaModel *model, RaModelTensor *tensor)
{
    const RaF32Diagnosis *f32 = &tensor->f32;
    RaArg rms = ra_arg_number("rms", ra_tensor_rms(tensor));
    RaArg rms_as_f16 = ra_arg_number("rms_as_f16", ra_f32_rms_as_f16(&tensor->stats));
    if (f32->kind == RA_F32_HIGH_HALF)
        ra_model_report_tensor(
            model, tensor, RA_FINDING_SCAN_F16_IN_HIGH_HALF,
            RA_ARGS(rms, rms_as_f16, ra_arg_flag("confirmed", f32->is_confirmed_by_source)));
    else if (f32->f16_hint == RA_F16_HINT_MAGNITUDES)
        ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_ODD_F32_MAGNITUDES,
                               RA_ARGS(rms, rms_as_f16));
    else if (f32->f16_hint == RA_F16_HINT_SOME_VALUES)
        ra_model_report_tensor(
            model, tensor, RA_FINDING_SCAN_PARTLY_F16_IN_HIGH_HALF,
            RA_ARGS(ra_arg_number("share", ra_f32_zero_low_share(&tensor->stats))));
}

static void check_magnitude(RaModel *model, RaModelTensor *tensor)
{
    double rms = ra_tensor_rms(tensor);
    if (rms > HUGE_RMS && tensor->f32.kind != RA_F32_HIGH_HALF &&
        g_str_has_suffix(tensor->name, "weight"))
        ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_HUGE_WEIGHTS,
                               RA_ARGS(ra_arg_number("rms", rms)));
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
