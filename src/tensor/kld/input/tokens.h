/* Lists of token ids, as arrays of gint32. */
#pragma once

#include "base/json/json.h"
#include "tensor/kld/input/window.h"

/* Reads the elements of an integer tensor, whatever its shape. */
GArray *ra_tokens_read_tensor(const RaFile *file, const RaTensor *tensor,
                              GError **error) RA_MUST_CHECK;

GArray *ra_tokens_read_list(const cJSON *list, GError **error) RA_MUST_CHECK;

/* The tensor that holds a window's own ids, or NULL. */
const RaTensor *ra_tokens_find(const RaSafetensors *header);

/* Reads a .npy or safetensors file, or a JSON list. The error does not name the file. */
GArray *ra_tokens_read_file(const char *path, GError **error) RA_MUST_CHECK;

GArray *ra_tokens_slice(const GArray *tokens, size_t start, size_t count);

/* The id at `position`, or RA_NO_TOKEN, also past the end and when `tokens` is NULL. */
static inline gint32 ra_tokens_at(const GArray *tokens, size_t position)
{
    return tokens && position < tokens->len ? g_array_index(tokens, gint32, position) : RA_NO_TOKEN;
}
