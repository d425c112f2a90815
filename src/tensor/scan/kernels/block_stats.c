#include "tensor/scan/kernels/block_stats.h"

#include "tensor/floats.h"

#include <math.h>

/* Blocks per batch: few enough to stay in the L1 cache, and to sum accurately in floats. */
enum { BATCH = 4096 };

static float scale_at(const RaScales *scales, size_t index)
{
    const uint8_t *at = scales->bytes + index * scales->width;
    if (scales->encoding == RA_AS_F32)
        return ra_float_from_bits(ra_load_u32(at));
    return scales->encoding == RA_AS_F16 ? ra_widen_f16(ra_load_u16(at))
                                         : ra_widen_bf16(ra_load_u16(at));
}

static bool is_zero(const RaScales *scales, size_t index)
{
    if (scales->encoding == RA_AS_INTEGER)
        return ra_little_endian(scales->bytes + index * scales->width, scales->width) == 0;
    return scale_at(scales, index) == 0;
}

static void update_longest(RaBlockRange *longest, RaBlockRange other)
{
    if (other.length > longest->length)
        *longest = other;
}

/* To find every range of `min_length` zeros or more, it is enough to probe once in every
 * `min_length` blocks. */
static void find_zero_ranges(RaBlockStats *stats, const RaScales *scales, size_t min_length)
{
    size_t count = scales->count;
    for (size_t probe = 0; probe < count;) {
        size_t start = probe;
        size_t end = probe;
        while (end < count && is_zero(scales, end))
            end++;
        while (end > probe && start > 0 && is_zero(scales, start - 1))
            start--;
        if (end < count)
            update_longest(&stats->longest_zeros, (RaBlockRange){start, end - start});
        if (start == 0)
            stats->leading_zeros = end;
        probe = end + min_length;
    }
    while (stats->trailing_zeros < count && is_zero(scales, count - 1 - stats->trailing_zeros))
        stats->trailing_zeros++;
}

static void add_one_by_one(RaBlockStats *stats, const RaScales *scales, size_t from)
{
    for (size_t i = from; i < scales->count; i++) {
        double value = scale_at(scales, i);
        if (isfinite(value)) {
            stats->squares += value * value;
            continue;
        }
        if (stats->nans + stats->infinities == 0)
            stats->first_non_finite = i;
        stats->nans += isnan(value) != 0;
        stats->infinities += isinf(value) != 0;
    }
}

/* A NaN or an infinity makes the sum non-finite, so the kernel need not test each value. */
static void add_squares(RaBlockStats *stats, const RaScales *scales, const RaScanKernels *kernels)
{
    RaAddSquares *kernel = scales->encoding == RA_AS_F32   ? kernels->f32
                           : scales->encoding == RA_AS_F16 ? kernels->f16
                                                           : kernels->bf16;
    float lanes[RA_SCAN_LANES] = {0};
    size_t kernel_values = scales->count - scales->count % RA_SCAN_LANES;
    kernel(scales->bytes, kernel_values, lanes);
    double sum = 0;
    for (size_t i = 0; i < RA_SCAN_LANES; i += 4)
        sum += ((double)lanes[i] + lanes[i + 1]) + ((double)lanes[i + 2] + lanes[i + 3]);
    /* Redo the sum in doubles if it is not finite, or if the squares may have underflowed. */
    bool is_reliable = isfinite(sum) && sum > 1e-25;
    stats->squares += is_reliable ? sum : 0;
    add_one_by_one(stats, scales, is_reliable ? kernel_values : 0);
}

static void add_f32_halves(RaBlockStats *stats, const RaScanKernels *kernels, const uint8_t *values,
                           size_t count, uint8_t *scratch)
{
    size_t kernel_values = count - count % RA_SCAN_LANES;
    kernels->split(values, kernel_values, scratch, &stats->lows);
    ra_scan_kernels_plain.split(values + 4 * kernel_values, count - kernel_values,
                                scratch + 2 * kernel_values, &stats->lows);
    RaBlockStats highs = {0};
    add_squares(&highs, &(RaScales){scratch, RA_AS_F16, 2, count}, kernels);
    stats->high_half_squares = highs.nans + highs.infinities > 0 ? NAN : highs.squares;
}

void ra_block_stats_add(RaBlockStats *stats, const RaScaleReader *reader,
                        const RaScanKernels *kernels, const uint8_t *blocks, size_t count)
{
    const RaType *type = reader->type;
    _Alignas(64) uint8_t scratch[4 * BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        const uint8_t *start = blocks + done * type->block_bytes;
        RaBlockStats batch = {.blocks = MIN(BATCH, count - done)};
        RaScales scales = ra_scales_extract(reader, start, batch.blocks, scratch);
        if (scales.encoding != RA_AS_INTEGER)
            add_squares(&batch, &scales, kernels);
        find_zero_ranges(&batch, &scales, RA_MIN_ZERO_RANGE_BYTES / type->block_bytes);
        if (type == ra_type_f32)
            add_f32_halves(&batch, kernels, start, batch.blocks, scratch);
        ra_block_stats_merge(stats, &batch);
    }
}

void ra_block_stats_merge(RaBlockStats *stats, const RaBlockStats *next)
{
    uint64_t boundary = stats->blocks;
    if (stats->nans + stats->infinities == 0)
        stats->first_non_finite = boundary + next->first_non_finite;
    stats->nans += next->nans;
    stats->infinities += next->infinities;
    stats->squares += next->squares;

    /* A range of zeros can span the boundary. */
    if (next->leading_zeros < next->blocks)
        update_longest(&stats->longest_zeros,
                       (RaBlockRange){boundary - stats->trailing_zeros,
                                      stats->trailing_zeros + next->leading_zeros});
    update_longest(&stats->longest_zeros, (RaBlockRange){boundary + next->longest_zeros.start,
                                                         next->longest_zeros.length});
    if (stats->leading_zeros == boundary)
        stats->leading_zeros += next->leading_zeros;
    if (next->trailing_zeros < next->blocks)
        stats->trailing_zeros = 0;
    stats->trailing_zeros += next->trailing_zeros;

    stats->lows.zeros += next->lows.zeros;
    stats->lows.zero_lows += next->lows.zero_lows;
    stats->lows.or_of_lows |= next->lows.or_of_lows;
    stats->high_half_squares += next->high_half_squares;
    stats->blocks += next->blocks;
}
