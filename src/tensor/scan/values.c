#include "tensor/scan/steps.h"

#include "base/number.h"
#include "tensor/scan/model/names.h"

enum {
    LEAST_ZERO_ROWS = 4, /* fewer are dead neurons or unused tokens */
    PADDING_SHARE = 16,  /* a vocabulary's padding is at most one row in so many */
};

/* No trained weights are this large, and f16 could not hold them. */
#define HUGE_RMS 1e6

static void check_finite(RaModel *model, RaModelTensor *tensor)
{
    const RaTally *tally = &tensor->tally;
    if (tally->nans == 0 && (tally->infinities == 0 || ra_name_is_bound(tensor->name)))
        return;
    ra_model_report(
        model, tensor, RA_FOUND_NON_FINITE, "has %s in %s of its %s %s, first at element %s",
        tally->nans == 0         ? "Inf"
        : tally->infinities == 0 ? "NaN"
                                 : "NaN or Inf",
        ra_counted(tally->nans + tally->infinities).text, ra_counted(tally->blocks).text,
        ra_type_is_quantised(tensor->type) ? "block scales" : "values",
        ra_counted(tally->first_non_finite * tensor->type->block_values).text);
}

/* Training and padding leave whole rows of zeros. Damage seldom keeps to rows. */
static bool is_by_design(const RaModelTensor *tensor, uint64_t start, uint64_t length)
{
    /* A convolution's row is all that one output channel has. */
    uint64_t row =
        tensor->rank >= 4 ? tensor->elements / tensor->shape[0] : tensor->shape[tensor->rank - 1];
    if (start % row != 0 || length % row != 0)
        return false;
    bool is_padding = ra_name_is_vocabulary(tensor->name) && start + length == tensor->elements &&
                      length <= tensor->elements / PADDING_SHARE;
    return is_padding || length < LEAST_ZERO_ROWS * row;
}

static bool check_stretch(RaModel *model, RaModelTensor *tensor, RaStretch zeros)
{
    uint64_t start = zeros.start * tensor->type->block_values;
    uint64_t length = zeros.length * tensor->type->block_values;
    if (zeros.length < RA_LEAST_STRETCH_BYTES / tensor->type->block_bytes ||
        is_by_design(tensor, start, length))
        return false;
    ra_model_report(model, tensor, RA_FOUND_ZEROED,
                    "has a stretch of %s zeros from element %s, %s of the tensor",
                    ra_counted(length).text, ra_counted(start).text,
                    ra_number_percent((double)length / (double)tensor->elements).text);
    return true;
}

static void check_zeros(RaModel *model, RaModelTensor *tensor)
{
    const RaTally *tally = &tensor->tally;
    guint rank = ra_tensor_true_rank(tensor);
    if (rank == 0 || !ra_name_is_weight(tensor->name))
        return;
    if (tally->trailing_zeros < tally->blocks) {
        RaStretch last = {tally->blocks - tally->trailing_zeros, tally->trailing_zeros};
        if (!check_stretch(model, tensor, tally->longest_zeros))
            check_stretch(model, tensor, last);
    } else if (rank >= 2) {
        ra_model_report(model, tensor, RA_FOUND_ALL_ZERO, "is a matrix of %s weights, all zero",
                        ra_counted(tensor->elements).text);
    } else if (g_str_has_suffix(tensor->name, "weight")) {
        ra_model_report(model, tensor, RA_FOUND_ZEROED, "is a vector of %s weights, all zero",
                        ra_counted(tensor->elements).text);
    }
}

static void check_halves(RaModel *model, RaModelTensor *tensor)
{
    double as_f32 = ra_tensor_rms(tensor);
    double as_f16 = ra_halves_rms(&tensor->tally);
    if (tensor->halves.kind == RA_F32_HIGH_HALF)
        ra_model_report(model, tensor, RA_FOUND_HIGH_HALF,
                        "holds f16 bits in the high half of each F32%s: its RMS reads %.3g and "
                        "should be %.3g",
                        tensor->halves.is_from_source ? ", as the source shows" : "", as_f32,
                        as_f16);
    else if (tensor->halves.doubt == RA_DOUBT_MAGNITUDES)
        ra_model_report(model, tensor, RA_FOUND_MAYBE_HIGH_HALF,
                        "has zero low halves and odd magnitudes, as f16 bits in the high half "
                        "would: its RMS reads %.3g, or %.3g as f16",
                        as_f32, as_f16);
    else if (tensor->halves.doubt == RA_DOUBT_PART)
        ra_model_report(model, tensor, RA_FOUND_MAYBE_HIGH_HALF,
                        "has zero low halves in %s of its values, and those look like f16 bits",
                        ra_number_percent(ra_halves_zero_low_share(&tensor->tally)).text);
}

static void check_magnitude(RaModel *model, RaModelTensor *tensor)
{
    double rms = ra_tensor_rms(tensor);
    if (rms > HUGE_RMS && tensor->halves.kind != RA_F32_HIGH_HALF &&
        g_str_has_suffix(tensor->name, "weight"))
        ra_model_report(model, tensor, RA_FOUND_OUT_OF_SCALE,
                        "has an RMS of %.3g, far above any trained weight", rms);
}

void ra_step_check_values(RaModel *model)
{
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        if (tensor->tally.blocks == 0)
            continue;
        check_finite(model, tensor);
        check_zeros(model, tensor);
        check_halves(model, tensor);
        check_magnitude(model, tensor);
    }
}
