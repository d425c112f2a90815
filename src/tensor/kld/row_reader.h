/* Reads a window's rows as floats, one block of columns at a time. Errors name the file, the window
 * and the row. */
#pragma once

#include "tensor/kld/input/mapping.h"
#include "tensor/kld/input/window.h"
#include "tensor/kld/kernels/partial.h"

/* This struct is large, and belongs to one thread. Zero `file` and `mapping` before first use. */
typedef struct {
    _Alignas(64) float widened[RA_KLD_MAX_BLOCK];
    double stored[RA_KLD_MAX_BLOCK]; /* the raw bytes of a block, when the file is not mapped */
    const float *values;             /* the block that was read last */
    const RaWindow *window;
    RaFile *file; /* each thread opens its own, so that the system detects sequential reads */
    RaFileMapping mapping;
    guint first_mapped_row;
    guint row;
    RaCodeScale code_scale; /* of the current row, in a llama.cpp base file */
} RaRowReader;

/* Prepares to read from `row` onwards. If `mapped_rows` is not 0, only that many rows may be read.
 * They are memory-mapped if possible, so read them inside ra_mapping_guard(). */
bool ra_row_reader_open(RaRowReader *reader, const RaWindow *window, guint row, guint mapped_rows,
                        GError **error) RA_MUST_CHECK;

bool ra_row_reader_seek(RaRowReader *reader, guint row, GError **error) RA_MUST_CHECK;

/* Points `values` at `count` columns, beginning at `start`. `count` must be a number that the
 * kernel accepts, and at most RA_KLD_MAX_BLOCK. */
bool ra_row_reader_read(RaRowReader *reader, const RaKldKernel *kernel, size_t start, size_t count,
                        GError **error) RA_MUST_CHECK;

/* Fails if the file has shrunk and no longer contains the current row. Reading a mapping does not
 * always detect this, because the rest of a truncated page reads as zeros. */
bool ra_row_reader_check_not_truncated(const RaRowReader *reader, GError **error) RA_MUST_CHECK;

/* Prefixes an error that is already set with the file, window and row. Returns false. */
bool ra_row_reader_prefix_error(const RaRowReader *reader, GError **error);

void ra_row_reader_close(RaRowReader *reader);
