/* Reads stretches of one window's rows as floats. Errors name the file, the window and the row. */
#pragma once

#include "tensor/kld/part.h"
#include "tensor/kld/window.h"

/* Large, and for one thread. Start from zeros. */
typedef struct {
    _Alignas(64) float values[RA_KLD_BLOCK];
    union {
        uint16_t shorts[RA_KLD_BLOCK];
        double doubles[RA_KLD_BLOCK];
    } stored;
    const RaWindow *window;
    RaFile *file; /* each thread opens its own, so that the system sees it read in sequence */
    guint row;
    RaCodeRange range; /* of a coded row */
} RaRowReader;

bool ra_row_reader_seek(RaRowReader *reader, const RaWindow *window, guint row,
                        GError **error) RA_MUST_CHECK;

/* Fills `values` from column `start` on. `count` suits the kernel, and is at most a block. */
bool ra_row_reader_read(RaRowReader *reader, const RaKldKernel *kernel, size_t start, size_t count,
                        GError **error) RA_MUST_CHECK;

/* Puts the reader's place in front of an error that is already set, and returns false. */
bool ra_row_reader_fail_here(const RaRowReader *reader, GError **error);

void ra_row_reader_close(RaRowReader *reader);
