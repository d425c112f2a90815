/* Finds the logits and token ids in a safetensors file, by the names that capture tools use. */
#include "tensor/kld/input/logit_file.h"

#include "tensor/kld/input/tokens.h"

#include <inttypes.h>

#define WINDOW_TENSOR_PREFIX "logits_"

typedef struct {
    const RaFile *file;
    const RaSafetensors *header;
    RaWindowList *windows;
    guint first_window; /* the index of the first window that this file adds */
} Reader;

static const RaTensor *find_numbered(const RaSafetensors *header, guint number)
{
    g_autofree char *name = g_strdup_printf(WINDOW_TENSOR_PREFIX "%u", number);
    return ra_safetensors_find(header, name);
}

static bool add_numbered(const Reader *reader, GError **error)
{
    const GArray *tensors = reader->header->tensors;
    guint count = 0;
    for (guint i = 0; i < tensors->len; i++)
        count += g_str_has_prefix(g_array_index(tensors, RaTensor, i).name, WINDOW_TENSOR_PREFIX);
    if (count == 0)
        return ra_fail(
            error,
            "there is no tensor named logits, log_probs, logprobs or " WINDOW_TENSOR_PREFIX "0");
    for (guint number = 0; number < count; number++) {
        const RaTensor *tensor = find_numbered(reader->header, number);
        if (!tensor)
            return ra_fail(error, "window %u: there is no tensor " WINDOW_TENSOR_PREFIX "%u",
                           number, number);
        if (!ra_window_list_add_tensor(reader->windows, reader->file, tensor, error))
            return false;
    }
    return true;
}

static bool add_logits(const Reader *reader, GError **error)
{
    static const char *const names[] = {"logits", "log_probs", "logprobs", NULL};
    const RaTensor *tensor = ra_safetensors_find_first(reader->header, names);
    return tensor ? ra_window_list_add_tensor(reader->windows, reader->file, tensor, error)
                  : add_numbered(reader, error);
}

static GArray *read_ids(const Reader *reader, const RaTensor *tensor, GError **error)
{
    GArray *ids = ra_tokens_read_tensor(reader->file, tensor, error);
    if (!ids)
        ra_fail_at(error, "tensor %s", tensor->name);
    return ids;
}

static bool fail_id_count(const RaWindow *window, const RaTensor *ids, GError **error)
{
    return ra_fail(error, "window %u: its %u rows do not match the %" PRIu64 " ids in tensor %s",
                   window->number, window->rows, ids->elements, ids->name);
}

/* Divides the ids equally among the file's windows. If they `are_targets`, each window's ids start
 * at its second token. */
static bool add_tokens(const Reader *reader, const RaTensor *tensor, bool are_targets,
                       GError **error)
{
    g_autoptr(GArray) ids = read_ids(reader, tensor, error);
    if (!ids)
        return false;
    guint count = reader->windows->list->len - reader->first_window;
    g_assert(count > 0);
    guint ids_per_window = ids->len / count;
    for (guint i = 0; i < count; i++) {
        RaWindow *window = reader->windows->list->pdata[reader->first_window + i];
        bool fits =
            ids_per_window == window->rows || (ids_per_window == window->rows + 1 && !are_targets);
        if (!fits || ids->len % count != 0)
            return fail_id_count(window, tensor, error);
        window->tokens = ra_tokens_slice(ids, (size_t)i * ids_per_window, ids_per_window);
        if (are_targets)
            g_array_prepend_vals(window->tokens, &(gint32){RA_NO_TOKEN}, 1);
    }
    return true;
}

/* A capture of text generation has one row for each token generated after the prompt. */
static bool add_decoded_tokens(const Reader *reader, const RaTensor *prompt,
                               const RaTensor *generated, GError **error)
{
    RaWindow *window = reader->windows->list->pdata[reader->first_window];
    if (reader->windows->list->len > reader->first_window + 1 || prompt->elements == 0)
        return ra_fail(error, "%s needs a single window, and at least one id in %s",
                       generated->name, prompt->name);
    if (generated->elements != window->rows)
        return fail_id_count(window, generated, error);
    window->tokens = read_ids(reader, prompt, error);
    g_autoptr(GArray) generated_ids = window->tokens ? read_ids(reader, generated, error) : NULL;
    if (!generated_ids)
        return false;
    window->first_position = window->tokens->len - 1;
    g_array_append_vals(window->tokens, generated_ids->data, generated_ids->len);
    return true;
}

bool ra_logit_tensors_read(const RaFile *file, RaWindowList *windows, GError **error)
{
    g_autoptr(RaSafetensors) header = ra_safetensors_read_header(file, error);
    const Reader reader = {file, header, windows, windows->list->len};
    if (!header || !add_logits(&reader, error))
        return false;
    if (!ra_safetensors_check_size(header, file, error))
        return ra_fail_at(error, "window %u", reader.first_window);

    const RaTensor *prompt = ra_safetensors_find(header, "prompt_token_ids");
    const RaTensor *generated = ra_safetensors_find(header, "generated_token_ids");
    if (prompt && generated)
        return add_decoded_tokens(&reader, prompt, generated, error);
    const RaTensor *targets = ra_safetensors_find(header, "target_token_ids");
    const RaTensor *tensor = targets ? targets : prompt ? prompt : ra_tokens_find(header);
    return !tensor || add_tokens(&reader, tensor, tensor == targets, error);
}
