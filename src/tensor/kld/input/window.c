#include "tensor/kld/input/window.h"

#include "base/number.h"

static void free_window(void *data)
{
    RaWindow *window = data;
    g_free(window->path);
    if (window->tokens)
        g_array_unref(window->tokens);
    g_free(window);
}

RaWindowList ra_window_list_new(void)
{
    return (RaWindowList){.list = g_ptr_array_new_with_free_func(free_window)};
}

void ra_window_list_clear(RaWindowList *windows)
{
    g_clear_pointer(&windows->list, g_ptr_array_unref);
}

bool ra_kld_check_limit(double count, double limit, const char *unit, GError **error)
{
    return count <= limit ||
           ra_fail(error, "there are %s %s, but the limit is %s", ra_number_count(count).text, unit,
                   ra_number_count(limit).text);
}

/* These limits also ensure that no size calculation overflows. */
static bool check_limits(const RaWindowList *windows, RaWindowLayout layout, GError **error)
{
    double positions = windows->positions + (double)layout.count * (double)layout.rows;
    return ra_kld_check_limit(windows->list->len + (double)layout.count, RA_MAX_WINDOWS, "windows",
                              error) &&
           ra_kld_check_limit(positions, RA_MAX_POSITIONS, "rows", error) &&
           ra_kld_check_limit((double)layout.width, RA_MAX_VOCABULARY, "columns", error);
}

static uint64_t row_bytes_of(RaWindowLayout layout)
{
    if (layout.dtype == RA_DTYPE_U16)
        return sizeof(RaCodeScale) + 2 * (layout.width + layout.width % 2);
    return layout.width * ra_dtype_bits(layout.dtype) / 8;
}

bool ra_window_list_add(RaWindowList *windows, const RaFile *file, RaWindowLayout layout,
                        GError **error)
{
    if (layout.count == 0 || layout.rows == 0 || layout.width == 0)
        return ra_fail(error, "the file contains no logits");
    if (!check_limits(windows, layout, error))
        return false;
    uint64_t row_bytes = row_bytes_of(layout);
    if (!ra_file_check_range(file, layout.offset, layout.count * layout.rows * row_bytes, error)) {
        uint64_t complete_rows = (file->size - MIN(file->size, layout.offset)) / row_bytes;
        return ra_fail_at(error, "window %u, row %u",
                          windows->list->len + (guint)(complete_rows / layout.rows),
                          (guint)(complete_rows % layout.rows));
    }
    for (uint64_t i = 0; i < layout.count; i++) {
        RaWindow window = {
            .path = g_strdup(file->path),
            .number = windows->list->len,
            .dtype = layout.dtype,
            .rows = (guint)layout.rows,
            .width = (guint)layout.width,
            .offset = layout.offset + i * layout.rows * row_bytes,
            .row_bytes = row_bytes,
        };
        g_ptr_array_add(windows->list, g_memdup2(&window, sizeof window));
        windows->positions += window.rows;
    }
    return true;
}

bool ra_window_list_add_tensor(RaWindowList *windows, const RaFile *file, const RaTensor *tensor,
                               GError **error)
{
    RaDtype dtype = tensor->dtype;
    if (dtype != RA_DTYPE_F64 && dtype != RA_DTYPE_F32 && dtype != RA_DTYPE_F16 &&
        dtype != RA_DTYPE_BF16)
        return ra_fail(error, "logits must be F64, F32, F16 or BF16, but these are %s",
                       ra_dtype_name(dtype));
    guint rank = tensor->rank;
    if (rank < 1 || rank > 3)
        return ra_fail(error,
                       "logits must be shaped [rows, vocabulary] or [windows, rows, vocabulary], "
                       "but these have %u dimensions",
                       rank);
    RaWindowLayout layout = {
        .dtype = dtype,
        .count = rank > 2 ? tensor->shape[0] : 1,
        .rows = rank > 1 ? tensor->shape[rank - 2] : 1,
        .width = tensor->shape[rank - 1],
        .offset = tensor->offset,
    };
    return ra_window_list_add(windows, file, layout, error);
}
