#include "tensor/scan/pairing.h"

#include "tensor/scan/model/names.h"

/* Converters may drop tied output weights and buffers, but never a layer's weight. */
static void report_source_only_tensors(RaModel *model, const RaModel *source)
{
    for (guint i = 0; i < source->tensors->len; i++) {
        const char *name = ((const RaModelTensor *)source->tensors->pdata[i])->name;
        if (g_hash_table_contains(model->by_name, name))
            continue;
        bool is_needed = ra_name_layer(name, &(size_t){0}) && g_str_has_suffix(name, ".weight");
        ra_model_report_absent_tensor(
            model, model->path, name,
            is_needed ? RA_FINDING_SCAN_MISSING_WEIGHT : RA_FINDING_SCAN_ONLY_IN_SOURCE, NULL);
    }
}

void ra_pair_tensors(RaModel *model, const RaModel *source)
{
    if (model->format != source->format) {
        ra_checkpoint_pair(model, source);
        return;
    }
    /* If a shard is missing or damaged, do not also report each tensor that it should have had. */
    if (!ra_model_first_fault(model))
        report_source_only_tensors(model, source);
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        tensor->comparison.source = g_hash_table_lookup(source->by_name, tensor->name);
        if (!tensor->comparison.source)
            ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_ONLY_IN_MODEL, NULL);
    }
}

/* Ignores dimensions of length 1, because converters drop them. */
static bool have_same_shape(const RaModelTensor *left, const RaModelTensor *right)
{
    for (guint i = 0, j = 0;; i++, j++) {
        while (i < left->rank && left->shape[i] == 1)
            i++;
        while (j < right->rank && right->shape[j] == 1)
            j++;
        if (i == left->rank || j == right->rank)
            return i == left->rank && j == right->rank;
        if (left->shape[i] != right->shape[j])
            return false;
    }
}

static bool differs_in_rows_only(const RaModelTensor *left, const RaModelTensor *right)
{
    return left->rank == 2 && right->rank == 2 && left->shape[1] == right->shape[1];
}

static bool can_decode_weights(const RaType *type)
{
    return type->dequantise && ra_type_is_self_contained(type);
}

static RaTransformOptions skip_comparison(RaModelTensor *tensor, RaFindingCode reason)
{
    tensor->comparison.skip_reason = ra_finding_new(reason, NULL);
    return (RaTransformOptions){.count = 0};
}

static void report_different_shape(RaModel *model, RaModelTensor *tensor, bool is_converter_known)
{
    g_autofree char *shape = ra_tensor_shape_text(tensor);
    g_autofree char *source_shape = ra_tensor_shape_text(tensor->comparison.source);
    tensor->comparison.match = RA_MATCH_DIFFERENT;
    ra_model_report_tensor(
        model, tensor,
        is_converter_known ? RA_FINDING_SCAN_DIFFERENT_SHAPE
                           : RA_FINDING_SCAN_MAYBE_DIFFERENT_SHAPE,
        RA_ARGS(ra_arg_text("shape", shape), ra_arg_text("source_shape", source_shape)));
}

RaTransformOptions ra_pair_transforms(RaModel *model, const RaModel *source, RaModelTensor *tensor)
{
    const RaModelTensor *counterpart = tensor->comparison.source;
    if (!counterpart)
        return skip_comparison(tensor, RA_FINDING_SCAN_SKIPPED_NO_COUNTERPART);
    if (!tensor->is_readable)
        return skip_comparison(tensor, RA_FINDING_SCAN_SKIPPED_UNREADABLE);
    bool is_converted = model->format != source->format;
    bool must_decode = is_converted || tensor->type != counterpart->type;
    if (!counterpart->is_readable || (must_decode && !(can_decode_weights(tensor->type) &&
                                                       can_decode_weights(counterpart->type)))) {
        if (!is_converted)
            ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_INCOMPARABLE_TYPES,
                                   RA_ARGS(ra_arg_text("type", tensor->type_name),
                                           ra_arg_text("source_type", counterpart->type_name)));
        return skip_comparison(tensor, RA_FINDING_SCAN_SKIPPED_TYPES);
    }
    RaTransformOptions options = is_converted
                                     ? ra_checkpoint_transforms(model, tensor)
                                     : (RaTransformOptions){.count = 1, .is_converter_known = true};
    if (have_same_shape(tensor, counterpart))
        return options.count > 0 ? options
                                 : skip_comparison(tensor, RA_FINDING_SCAN_SKIPPED_NO_HEAD_COUNT);
    if (is_converted && ra_name_is_vocabulary(tensor->name) &&
        differs_in_rows_only(tensor, counterpart))
        return skip_comparison(tensor, RA_FINDING_SCAN_SKIPPED_RESIZED);

    report_different_shape(model, tensor, options.is_converter_known);
    return (RaTransformOptions){.count = 0};
}
