/* The inner loops of a scan. Every version gives bit-identical results, so a report does not depend
 * on the processor. Input is little-endian and may have any alignment. */
#pragma once

#include "tensor/processor.h"

#include <stddef.h>
#include <stdint.h>

/* A sum of squares is accumulated in this many floats. Value i goes to lane i % RA_SCAN_LANES. */
#define RA_SCAN_LANES 32

/* Adds the squares of `count` values, a multiple of RA_SCAN_LANES, to the lanes. */
typedef void RaAddSquares(const uint8_t *values, size_t count, float *lanes);

/* Statistics of the low 16 bits of some F32 values. */
typedef struct {
    uint64_t zeros;      /* values equal to 0 or -0 */
    uint64_t zero_lows;  /* values whose low 16 bits are zero, including `zeros` */
    uint32_t or_of_lows; /* the bitwise OR of all the low halves */
} RaLowHalves;

/* Copies the high halves of `count` F32 values to `highs`, and adds their low halves to `lows`.
 * `count` is below 2^20. Except in the plain version, it must be a multiple of RA_SCAN_LANES. */
typedef void RaSplitHalves(const uint8_t *values, size_t count, uint8_t *highs, RaLowHalves *lows);

typedef struct {
    RaAddSquares *f32, *f16, *bf16;
    RaSplitHalves *split;
} RaScanKernels;

extern const RaScanKernels ra_scan_kernels_plain;
extern const RaScanKernels ra_scan_kernels_avx2; /* on x86-64 only */

/* The fastest kernels that need no instructions beyond `vectors`. */
const RaScanKernels *ra_scan_kernels(RaInstructionSet vectors);
