/* Reads stretches of one window's rows as floats. Errors name the file, the window and the row. */
#pragma once

#include "tensor/kld/input/mapping.h"
#include "tensor/kld/input/window.h"
#include "tensor/kld/kernels/partial.h"

/* Large, and for one thread. Start with `file` and `mapping` zero. */
typedef struct {
    _Alignas(64) float widened[RA_KLD_MAX_BLOCK];
    double stored[RA_KLD_MAX_BLOCK]; /* the bytes of a stretch that is not mapped */
    const float *values;             /* the stretch that was read last */
    const RaWindow *window;
    RaFile *file; /* each thread opens its own, so that the system sees it read in sequence */
    RaFileMapping mapping;
    guint first_mapped_row;
    guint row;
    RaCodeScale code_scale; /* of a coded row */
} RaRowReader;

/* Gets ready to read from `row` on. The first `mapped_rows`, if any, are all that may be read, and
 * are read in place where that is possible: see ra_mapping_guard(). */
bool ra_row_reader_open(RaRowReader *reader, const RaWindow *window, guint row, guint mapped_rows,
                        GError **error) RA_MUST_CHECK;

bool ra_row_reader_seek(RaRowReader *reader, guint row, GError **error) RA_MUST_CHECK;

/* Sets `values` to the columns from `start` on. `count` suits the kernel, and is at most a block.
 */
bool ra_row_reader_read(RaRowReader *reader, const RaKldKernel *kernel, size_t start, size_t count,
                        GError **error) RA_MUST_CHECK;

/* Fails if the file no longer holds the row. A mapping shows zeros in the page where it was cut. */
bool ra_row_reader_check_not_truncated(const RaRowReader *reader, GError **error) RA_MUST_CHECK;

/* Puts the reader's place in front of an error that is already set, and returns false. */
bool ra_row_reader_prefix_error(const RaRowReader *reader, GError **error);

void ra_row_reader_close(RaRowReader *reader);
