#include "tensor/scan/pairing.h"

#include "tensor/scan/model/names.h"

/* Converters differ on tied output weights and on buffers, but drop no weight of a layer. */
static void report_unpaired(RaModel *model, const RaModel *source)
{
    for (guint i = 0; i < source->tensors->len; i++) {
        const char *name = ((const RaModelTensor *)source->tensors->pdata[i])->name;
        if (g_hash_table_contains(model->by_name, name))
            continue;
        bool is_needed = ra_name_layer(name, &(size_t){0}) && g_str_has_suffix(name, ".weight");
        ra_model_report_file(model, model->path, name,
                             is_needed ? RA_FOUND_MISSING_TENSOR : RA_FOUND_UNPAIRED,
                             "is in the source, and not in the model");
    }
}

void ra_pair_tensors(RaModel *model, const RaModel *source)
{
    if (model->format != source->format) {
        ra_checkpoint_pair(model, source);
        return;
    }
    /* A missing shard has been reported once already. */
    if (!ra_model_first_fault(model))
        report_unpaired(model, source);
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        tensor->comparison.source = g_hash_table_lookup(source->by_name, tensor->name);
        if (!tensor->comparison.source)
            ra_model_report(model, tensor, RA_FOUND_UNPAIRED, "is not in the source");
    }
}

/* Converters drop dimensions of length 1. */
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

static RaTransformOptions not_compared(RaModelTensor *tensor, const char *skip_reason)
{
    tensor->comparison.skip_reason = skip_reason;
    return (RaTransformOptions){.count = 0};
}

RaTransformOptions ra_pair_transforms(RaModel *model, const RaModel *source, RaModelTensor *tensor)
{
    const RaModelTensor *other = tensor->comparison.source;
    if (!other)
        return not_compared(tensor, "no counterpart was found in the source");
    if (!tensor->is_readable)
        return not_compared(tensor, "it could not be read");
    bool is_converted = model->format != source->format;
    if (!other->is_readable ||
        ((is_converted || tensor->type != other->type) &&
         !(can_decode_weights(tensor->type) && can_decode_weights(other->type)))) {
        if (!is_converted)
            ra_model_report(model, tensor, RA_FOUND_UNCHECKED,
                            "was not compared: %s cannot be held against the source's %s",
                            tensor->type_name, other->type_name);
        return not_compared(tensor, "its type cannot be held against the source's");
    }
    RaTransformOptions options = is_converted
                                     ? ra_checkpoint_transforms(model, tensor)
                                     : (RaTransformOptions){.count = 1, .is_converter_known = true};
    if (have_same_shape(tensor, other))
        return options.count > 0 ? options
                                 : not_compared(tensor, "the metadata gives no usable head count");
    if (is_converted && ra_name_is_vocabulary(tensor->name) && differs_in_rows_only(tensor, other))
        return not_compared(tensor, "the converter padded or trimmed its rows");

    g_autofree char *shape = ra_tensor_shape_text(tensor);
    g_autofree char *other_shape = ra_tensor_shape_text(other);
    tensor->comparison.match = RA_MATCH_DIFFERENT;
    ra_model_report(model, tensor,
                    options.is_converter_known ? RA_FOUND_DIFFERENT : RA_FOUND_MAYBE_DIFFERENT,
                    "has the shape %s, and the source's %s", shape, other_shape);
    return (RaTransformOptions){.count = 0};
}
