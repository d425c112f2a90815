/* The statistics that one pass over a tensor collects. For a float type, a block is one value. */
#pragma once

#include "tensor/scan/kernels/kernels.h"
#include "tensor/scan/kernels/scales.h"

/* A range of zeros that takes fewer bytes of the file than this may be missed. */
#define RA_MIN_ZERO_RANGE_BYTES 4096

typedef struct {
    uint64_t start, length; /* in blocks */
} RaBlockRange;

typedef struct {
    uint64_t blocks;
    double squares; /* the sum of the squares of the finite values or scales */
    uint64_t nans, infinities;
    uint64_t first_non_finite; /* the index of a block */

    uint64_t leading_zeros, trailing_zeros; /* in blocks; both equal `blocks` if all are zero */
    RaBlockRange longest_zeros;             /* not counting the trailing zeros */

    RaLowHalves lows;         /* for F32 only */
    double high_half_squares; /* for F32, `squares` of the high halves read as f16, or NaN */
} RaBlockStats;

/* Adds the next `count` blocks. */
void ra_block_stats_add(RaBlockStats *stats, const RaScaleReader *reader,
                        const RaScanKernels *kernels, const uint8_t *blocks, size_t count);

/* Adds the statistics of the blocks that directly follow. */
void ra_block_stats_merge(RaBlockStats *stats, const RaBlockStats *next);
