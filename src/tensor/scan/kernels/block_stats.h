/* What one pass over a tensor's bytes counts. A float is a block of one value. */
#pragma once

#include "tensor/scan/kernels/kernels.h"
#include "tensor/scan/kernels/scales.h"

/* A stretch of zeros that is shorter, in bytes of the file, may go unseen. */
#define RA_MIN_ZERO_RANGE_BYTES 4096

typedef struct {
    uint64_t start, length; /* in blocks */
} RaBlockRange;

typedef struct {
    uint64_t blocks;
    double squares; /* of the finite values, or of the scales */
    uint64_t nans, infinities;
    uint64_t first_non_finite;

    uint64_t leading_zeros, trailing_zeros; /* both equal `blocks` if all are zero */
    RaBlockRange longest_zeros;             /* of those that end before the last block */

    RaLowHalves lows;         /* these two for F32 only */
    double high_half_squares; /* of the high halves read as f16; NaN if one is not finite */
} RaBlockStats;

/* Adds the next `count` blocks. */
void ra_block_stats_add(RaBlockStats *stats, const RaScaleReader *reader,
                        const RaScanKernels *kernels, const uint8_t *blocks, size_t count);

/* Adds the tally of the blocks that come next. */
void ra_block_stats_merge(RaBlockStats *stats, const RaBlockStats *next);
