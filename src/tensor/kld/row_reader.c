#include "tensor/kld/row_reader.h"

#include <math.h>

bool ra_row_reader_prefix_error(const RaRowReader *reader, GError **error)
{
    return ra_fail_at(error, "%s: window %u, row %u", reader->window->path, reader->window->number,
                      reader->row);
}

static uint64_t row_offset(const RaRowReader *reader)
{
    return reader->window->offset + reader->row * reader->window->row_bytes;
}

static bool copy_bytes(const RaRowReader *reader, uint64_t start, void *out, size_t length,
                       GError **error)
{
    return ra_file_read(reader->file, row_offset(reader) + start, out, length, error) ||
           ra_row_reader_prefix_error(reader, error);
}

static size_t entry_bytes(const RaWindow *window)
{
    return ra_dtype_bits(window->dtype) / 8;
}

bool ra_row_reader_open(RaRowReader *reader, const RaWindow *window, guint row, guint mapped_rows,
                        GError **error)
{
    ra_mapping_close(&reader->mapping);
    reader->window = window;
    reader->row = reader->first_mapped_row = row;
    if (!reader->file || !g_str_equal(reader->file->path, window->path)) {
        ra_row_reader_close(reader);
        reader->file = ra_file_open(window->path, error);
        if (!reader->file)
            return ra_row_reader_prefix_error(reader, error);
    }
    if (mapped_rows > 0 && window->offset % entry_bytes(window) == 0)
        reader->mapping =
            ra_mapping_open(reader->file, row_offset(reader), mapped_rows * window->row_bytes);
    return true;
}

static bool read_code_scale(RaRowReader *reader, GError **error)
{
    if (!copy_bytes(reader, 0, &reader->code_scale, sizeof reader->code_scale, error))
        return false;
    RaCodeScale code_scale = reader->code_scale;
    /* The highest code is the top token's log-probability, so it cannot exceed 0 except by
     * rounding. */
    double top = (double)code_scale.scale * UINT16_MAX + code_scale.floor;
    if (code_scale.scale >= 0 && code_scale.floor > -RA_KLD_EXP_RANGE && top < 1e-3)
        return true;
    ra_fail(error, "the row's scale (%g) and floor (%g) do not give valid log-probabilities%s",
            code_scale.scale, code_scale.floor, isnan(top) ? ": the model produced NaN" : "");
    return ra_row_reader_prefix_error(reader, error);
}

bool ra_row_reader_seek(RaRowReader *reader, guint row, GError **error)
{
    reader->row = row;
    return !ra_window_is_llama_base(reader->window) || read_code_scale(reader, error);
}

static const float *widen(RaRowReader *reader, const RaKldKernel *kernel, const void *stored,
                          size_t count)
{
    RaDtype dtype = reader->window->dtype;
    if (dtype == RA_DTYPE_F16)
        kernel->widen_f16(stored, reader->widened, count);
    else if (dtype == RA_DTYPE_BF16)
        kernel->widen_bf16(stored, reader->widened, count);
    else if (dtype == RA_DTYPE_U16)
        kernel->widen_codes(stored, reader->code_scale.scale, reader->code_scale.floor,
                            reader->widened, count);
    else if (dtype == RA_DTYPE_F64)
        for (size_t i = 0; i < count; i++)
            reader->widened[i] = (float)((const double *)stored)[i];
    return dtype == RA_DTYPE_F32 ? stored : reader->widened;
}

bool ra_row_reader_read(RaRowReader *reader, const RaKldKernel *kernel, size_t start, size_t count,
                        GError **error)
{
    const RaWindow *window = reader->window;
    size_t offset = (ra_window_is_llama_base(window) ? sizeof reader->code_scale : 0) +
                    start * entry_bytes(window);
    const void *stored = reader->stored;
    if (reader->mapping.bytes)
        stored = reader->mapping.bytes +
                 (reader->row - reader->first_mapped_row) * window->row_bytes + offset;
    else if (!copy_bytes(reader, offset, reader->stored, count * entry_bytes(window), error))
        return false;
    reader->values = widen(reader, kernel, stored, count);
    return true;
}

bool ra_row_reader_check_not_truncated(const RaRowReader *reader, GError **error)
{
    char last;
    return copy_bytes(reader, reader->window->row_bytes - 1, &last, 1, error);
}

void ra_row_reader_close(RaRowReader *reader)
{
    ra_mapping_close(&reader->mapping);
    g_clear_pointer(&reader->file, ra_file_close);
}
