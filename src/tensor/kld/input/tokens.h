/* Reads lists of token ids. Each list is a GArray of gint32. */
#pragma once

#include "base/json/json.h"
#include "tensor/kld/input/window.h"

/* Reads the elements of an integer tensor, whatever its shape. */
GArray *ra_tokens_read_tensor(const RaFile *file, const RaTensor *tensor,
                              GError **error) RA_MUST_CHECK;

GArray *ra_tokens_read_list(const cJSON *list, GError **error) RA_MUST_CHECK;

/* Returns the tensor that holds the token ids, or NULL. */
const RaTensor *ra_tokens_find(const RaSafetensors *header);

/* Reads a .npy file, a safetensors file or a JSON list. The caller adds the path to any error. */
GArray *ra_tokens_read_file(const char *path, GError **error) RA_MUST_CHECK;

GArray *ra_tokens_slice(const GArray *tokens, size_t start, size_t count);

/* Returns RA_NO_TOKEN if the id is unknown, `position` is out of range or `tokens` is NULL. */
static inline gint32 ra_tokens_at(const GArray *tokens, size_t position)
{
    return tokens && position < tokens->len ? g_array_index(tokens, gint32, position) : RA_NO_TOKEN;
}
