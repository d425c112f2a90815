#include "tensor/kld/row_reader.h"

#include <math.h>

bool ra_row_reader_fail_here(const RaRowReader *reader, GError **error)
{
    return ra_fail_at(error, "%s: window %u, row %u", reader->window->path, reader->window->number,
                      reader->row);
}

static bool read_bytes(const RaRowReader *reader, uint64_t start, void *out, size_t length,
                       GError **error)
{
    uint64_t row_offset = reader->window->offset + reader->row * reader->window->row_bytes;
    return ra_file_read(reader->file, row_offset + start, out, length, error) ||
           ra_row_reader_fail_here(reader, error);
}

static bool read_range(RaRowReader *reader, GError **error)
{
    if (!read_bytes(reader, 0, &reader->range, sizeof reader->range, error))
        return false;
    RaCodeRange range = reader->range;
    /* The highest code is the top token's log-probability, give or take rounding. */
    double top = (double)range.scale * UINT16_MAX + range.floor;
    if (range.scale >= 0 && range.floor > -RA_KLD_REACH && top < 1e-3)
        return true;
    ra_fail(error, "a scale of %g and a floor of %g give no log-probabilities%s", range.scale,
            range.floor, isnan(top) ? ": the model gave NaN" : "");
    return ra_row_reader_fail_here(reader, error);
}

bool ra_row_reader_seek(RaRowReader *reader, const RaWindow *window, guint row, GError **error)
{
    reader->window = window;
    reader->row = row;
    if (!reader->file || !g_str_equal(reader->file->path, window->path)) {
        ra_row_reader_close(reader);
        reader->file = ra_file_open(window->path, error);
        if (!reader->file)
            return ra_row_reader_fail_here(reader, error);
    }
    return !ra_window_is_coded(window) || read_range(reader, error);
}

bool ra_row_reader_read(RaRowReader *reader, const RaKldKernel *kernel, size_t start, size_t count,
                        GError **error)
{
    RaDtype dtype = reader->window->dtype;
    size_t size = ra_dtype_bits(dtype) / 8;
    size_t lead = ra_window_is_coded(reader->window) ? sizeof reader->range : 0;
    void *out = dtype == RA_DTYPE_F32 ? (void *)reader->values : &reader->stored;
    if (!read_bytes(reader, lead + start * size, out, count * size, error))
        return false;
    const uint16_t *shorts = reader->stored.shorts;
    if (dtype == RA_DTYPE_F16)
        kernel->widen_f16(shorts, reader->values, count);
    else if (dtype == RA_DTYPE_BF16)
        kernel->widen_bf16(shorts, reader->values, count);
    else if (dtype == RA_DTYPE_U16)
        kernel->widen_codes(shorts, reader->range.scale, reader->range.floor, reader->values,
                            count);
    else if (dtype == RA_DTYPE_F64)
        for (size_t i = 0; i < count; i++)
            reader->values[i] = (float)reader->stored.doubles[i];
    return true;
}

void ra_row_reader_close(RaRowReader *reader)
{
    g_clear_pointer(&reader->file, ra_file_close);
}
