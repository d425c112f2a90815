/* The inner loops of a scan. Every version gives the same bits, so no report shows the processor.
 * Input is little-endian, at any alignment. */
#pragma once

#include "tensor/processor.h"

#include <stddef.h>
#include <stdint.h>

/* A sum of squares is kept in this many floats, value i going to lane i % RA_SCAN_LANES. */
#define RA_SCAN_LANES 32

/* Adds the squares of `count` values, a multiple of RA_SCAN_LANES, to the lanes. */
typedef void RaAddSquares(const uint8_t *values, size_t count, float *lanes);

/* Of some F32 values. */
typedef struct {
    uint64_t zeros;
    uint64_t zero_lows;  /* those whose low 16 bits are zero, the zeros included */
    uint32_t or_of_lows; /* the bits that are set in any low half */
} RaLowHalves;

/* Copies out the high halves of fewer than 2^20 values, and counts. Only the plain version takes a
 * `count` that is no multiple of RA_SCAN_LANES. */
typedef void RaSplitHalves(const uint8_t *values, size_t count, uint8_t *highs, RaLowHalves *lows);

typedef struct {
    RaAddSquares *f32, *f16, *bf16;
    RaSplitHalves *split;
} RaScanKernels;

extern const RaScanKernels ra_scan_kernels_plain;
extern const RaScanKernels ra_scan_kernels_avx2; /* on x86-64 only */

/* The best that need no more than `vectors`. */
const RaScanKernels *ra_scan_kernels(RaVectors vectors);
