#include "tensor/scan/model/shards.h"

#include "tensor/gguf/header.h"

/* Marks a tensor as readable, or says why it is not. */
static void check_readable(RaModel *model, RaModelTensor *tensor, uint64_t bytes)
{
    uint64_t size = tensor->file->size;
    /* The size of an unknown type is unknown too, but is at least a byte. */
    uint64_t end = tensor->offset + MAX(bytes, tensor->elements > 0 ? 1U : 0U);
    if (end > size && tensor->elements > 0)
        ra_model_report(model, tensor, RA_FOUND_CUT_SHORT,
                        "is %s: the file ends after %s bytes, and this tensor needs %s",
                        tensor->offset < size ? "cut short" : "cut off", ra_counted(size).text,
                        ra_counted(end).text);
    else if (!tensor->type)
        ra_model_report(model, tensor, RA_FOUND_UNCHECKED,
                        "was not checked, because its type is not known (%s)", tensor->type_name);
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
            ra_model_report(model, tensor, RA_FOUND_BAD_OFFSET,
                            "starts at byte %s of the data, and should start at %s%s%s",
                            ra_counted(entry->offset).text, ra_counted(entry->expected_offset).text,
                            i > 0 ? ", after " : "", i > 0 ? entry[-1].name : "");
        } else if (tensor && tensor->offset >= read_end) {
            /* Only after a bad offset can tensors overlap. No byte is read twice. */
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
        ra_model_report_file(model, file->path, NULL, RA_FOUND_MALFORMED,
                             "has a second GGUF file joined on at byte %s: shards are merged "
                             "with llama-gguf-split --merge, not with cat",
                             ra_counted(header->end).text);
    else
        ra_model_report_file(model, file->path, NULL, RA_FOUND_TRAILING_BYTES,
                             "has %s bytes after its last tensor",
                             ra_counted(file->size - header->end).text);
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
        bool is_cut = cause->code == RA_GGUF_CUT_SHORT;
        ra_model_report_file(
            model, file->path, NULL, is_cut ? RA_FOUND_CUT_SHORT : RA_FOUND_MALFORMED, "is %s: %s",
            is_cut ? "cut short, or has a wrong count" : "damaged", cause->message);
        return true;
    }
    /* Merging leaves the keys in place, with a count of 0. */
    *split = (RaSplitInfo){.is_read = true,
                           .number = ra_gguf_number(header, "split.no", 0) + 1,
                           .count = MAX(ra_gguf_number(header, "split.count", 1), 1),
                           .tensors = ra_gguf_number(header, "split.tensors.count", 0)};
    if (header->architecture && !model->architecture) {
        model->architecture = g_strdup(header->architecture);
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
        bool is_cut = g_error_matches(cause, RA_FILE_ERROR, RA_FILE_CUT_SHORT);
        ra_model_report_file(model, file->path, NULL,
                             is_cut ? RA_FOUND_CUT_SHORT : RA_FOUND_MALFORMED, "is damaged: %s",
                             cause->message);
        return true;
    }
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
    /* The format's own reader refuses this, where ggml does not. */
    if (file->size > header->end)
        ra_model_report_file(model, file->path, NULL, RA_FOUND_MALFORMED,
                             "has %s bytes after its last tensor",
                             ra_counted(file->size - header->end).text);
    return true;
}
