#include "tensor/scan/model/shards.h"

#include "tensor/gguf/header.h"

/* Marks a tensor as readable, or adds a finding that says why it is not. */
static void check_readable(RaModel *model, RaModelTensor *tensor, uint64_t bytes)
{
    uint64_t size = tensor->file->size;
    /* A tensor of unknown type has an unknown size, but needs at least one byte. */
    uint64_t end = tensor->offset + MAX(bytes, tensor->elements > 0 ? 1U : 0U);
    if (end > size && tensor->elements > 0)
        ra_model_report_tensor(model, tensor,
                               tensor->offset < size ? RA_FINDING_SCAN_TENSOR_CUT_SHORT
                                                     : RA_FINDING_SCAN_TENSOR_PAST_END,
                               RA_ARGS(ra_arg_count("size", size), ra_arg_count("end", end)));
    else if (!tensor->type)
        ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_UNKNOWN_TYPE,
                               RA_ARGS(ra_arg_text("type", tensor->type_name)));
    else
        tensor->is_readable = true;
}

static void add_gguf_tensors(RaModel *model, const RaFile *file, const RaGguf *header)
{
    uint64_t read_end = 0;
    for (guint i = 0; i < header->tensors->len; i++) {
        RaGgufTensor *entry = &g_array_index(header->tensors, RaGgufTensor, i);
        g_autofree char *type_name = g_strdup_printf("type %u", entry->type_id);
        RaModelTensor described = {.name = entry->name,
                                   .type = entry->type,
                                   .type_name = type_name,
                                   .rank = entry->rank,
                                   .shape = entry->shape,
                                   .elements = entry->elements,
                                   .file = file,
                                   .offset = header->data_start + entry->expected_offset};
        RaModelTensor *tensor = ra_model_add_tensor(model, &described);
        if (tensor && entry->offset != entry->expected_offset) {
            ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_BAD_OFFSET,
                                   RA_ARGS(ra_arg_count("offset", entry->offset),
                                           ra_arg_count("expected", entry->expected_offset),
                                           ra_arg_text("previous", i > 0 ? entry[-1].name : NULL)));
        } else if (tensor && tensor->offset >= read_end) {
            /* After a bad offset, tensors can overlap. Skip those, so that no byte is read twice.
             */
            check_readable(model, tensor, entry->bytes);
            read_end = tensor->offset + entry->bytes;
        }
    }
}

static void check_gguf_end(RaModel *model, const RaFile *file, const RaGguf *header)
{
    if (header->end == 0 || file->size <= header->end)
        return;
    if (ra_file_has_at(file, header->end, "GGUF"))
        ra_model_report_file(model, file->path, RA_FINDING_SCAN_CONCATENATED_SHARDS,
                             RA_ARGS(ra_arg_count("offset", header->end)));
    else
        ra_model_report_file(model, file->path, RA_FINDING_SCAN_GGUF_TOO_LONG,
                             RA_ARGS(ra_arg_count("bytes", file->size - header->end)));
}

static uint64_t attention_number(const RaGguf *header, const char *name, uint64_t fallback)
{
    g_autofree char *key = g_strconcat(header->architecture, ".attention.", name, NULL);
    return ra_gguf_number(header, key, fallback);
}

bool ra_shard_read_gguf(RaModel *model, const RaFile *file, RaSplitInfo *split, GError **error)
{
    *split = (RaSplitInfo){0};
    g_autoptr(GError) cause = NULL;
    g_autoptr(RaGguf) header = ra_gguf_read_header(file, &cause);
    if (!header && cause->domain != RA_GGUF_ERROR)
        return ra_fail(error, "%s: %s", file->path, cause->message);
    if (!header) {
        RaFindingCode code = cause->code == RA_GGUF_CUT_SHORT
                                 ? RA_FINDING_SCAN_GGUF_HEADER_CUT_SHORT
                                 : RA_FINDING_SCAN_BAD_HEADER;
        ra_model_report_file(model, file->path, code,
                             RA_ARGS(ra_arg_text("error", cause->message)));
        return true;
    }
    /* llama-gguf-split --merge leaves the split keys in the file, with a count of 0. */
    *split = (RaSplitInfo){.is_read = true,
                           .number = ra_gguf_number(header, "split.no", 0) + 1,
                           .count = MAX(ra_gguf_number(header, "split.count", 1), 1),
                           .tensors = ra_gguf_number(header, "split.tensors.count", 0)};
    if (header->architecture && !model->architecture) {
        model->architecture = g_strdup(header->architecture);
        model->layer_count = ra_layer_count_of_gguf(header);
        model->heads = attention_number(header, "head_count", 0);
        model->kv_heads = attention_number(header, "head_count_kv", model->heads);
    }
    add_gguf_tensors(model, file, header);
    check_gguf_end(model, file, header);
    return true;
}

bool ra_shard_read_safetensors(RaModel *model, const RaFile *file, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(RaSafetensors) header = ra_safetensors_read_header_any_dtype(file, &cause);
    if (g_error_matches(cause, RA_FILE_ERROR, RA_FILE_UNREADABLE))
        return ra_fail(error, "%s: %s", file->path, cause->message);
    if (!header) {
        RaFindingCode code = g_error_matches(cause, RA_FILE_ERROR, RA_FILE_CUT_SHORT)
                                 ? RA_FINDING_SCAN_SAFETENSORS_HEADER_CUT_SHORT
                                 : RA_FINDING_SCAN_BAD_HEADER;
        ra_model_report_file(model, file->path, code,
                             RA_ARGS(ra_arg_text("error", cause->message)));
        return true;
    }
    if (model->tensors->len == 0)
        model->layer_count = ra_layer_count_of_checkpoint(file->path);
    for (guint i = 0; i < header->tensors->len; i++) {
        const RaTensor *entry = &g_array_index(header->tensors, RaTensor, i);
        RaModelTensor *tensor =
            ra_model_add_tensor(model, &(RaModelTensor){.name = entry->name,
                                                        .type = ra_type_of_dtype(entry->dtype),
                                                        .type_name = "unknown",
                                                        .rank = entry->rank,
                                                        .shape = entry->shape,
                                                        .elements = entry->elements,
                                                        .file = file,
                                                        .offset = entry->offset});
        if (tensor)
            check_readable(model, tensor, entry->bytes);
    }
    /* The safetensors library rejects trailing bytes, although ggml accepts them. */
    if (file->size > header->end)
        ra_model_report_file(model, file->path, RA_FINDING_SCAN_SAFETENSORS_TOO_LONG,
                             RA_ARGS(ra_arg_count("bytes", file->size - header->end)));
    return true;
}
