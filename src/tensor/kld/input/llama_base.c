/* Reads a llama.cpp base file, as written by llama-perplexity --kl-divergence-base. It contains a
 * header, the tokens of every chunk, and then the rows for the second half of each chunk. A chunk
 * is llama.cpp's word for a window. The format has no version or checksum, so the file size must
 * match the header exactly. */
#include "tensor/kld/input/logit_file.h"

#include "tensor/kld/input/tokens.h"

#define MAGIC "_logits_"

typedef struct {
    char magic[sizeof MAGIC - 1];
    int32_t context;
    int32_t vocabulary;
    int32_t chunks;
} Header;

bool ra_llama_base_recognise(const RaFile *file)
{
    return ra_file_has_at(file, 0, MAGIC);
}

bool ra_llama_base_read(const RaFile *file, RaWindowList *windows, GError **error)
{
    Header header;
    if (!ra_file_read(file, 0, &header, sizeof header, error))
        return ra_fail_at(error, "header");
    if (header.context < 3 || header.vocabulary < 1 || header.chunks < 1)
        return ra_fail(error, "header: invalid sizes: n_ctx %d, n_vocab %d, n_chunk %d",
                       header.context, header.vocabulary, header.chunks);
    guint context = (guint)header.context;
    guint chunks = (guint)header.chunks;
    RaTensor ids = {.dtype = RA_DTYPE_I32, .elements = context, .bytes = 4 * (uint64_t)context};
    RaWindowLayout layout = {
        .dtype = RA_DTYPE_U16,
        .count = chunks,
        .rows = context - 1 - context / 2,
        .width = (guint)header.vocabulary,
        .offset = sizeof header + chunks * ids.bytes,
    };
    guint first = windows->list->len;
    if (!ra_window_list_add(windows, file, layout, error))
        return false;

    const RaWindow *last = windows->list->pdata[windows->list->len - 1];
    uint64_t end = last->offset + last->rows * last->row_bytes;
    if (file->size > end)
        return ra_fail(error, "%s bytes follow the last row",
                       ra_format_count(file->size - end).text);
    for (guint i = 0; i < chunks; i++) {
        RaWindow *window = windows->list->pdata[first + i];
        ids.offset = sizeof header + i * ids.bytes;
        window->first_position = context / 2;
        window->tokens = ra_tokens_read_tensor(file, &ids, error);
        if (!window->tokens)
            return ra_fail_at(error, "window %u", window->number);
    }
    return true;
}
