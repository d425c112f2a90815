#include "tensor/scan/kernels/tally.h"

#include "tensor/floats.h"

#include <math.h>

/* Blocks at a time: few enough to stay in the nearest cache, and to be summed in floats. */
enum { BATCH = 4096 };

static float scale_at(const RaScales *scales, size_t index)
{
    const uint8_t *at = scales->bytes + index * scales->width;
    if (scales->as == RA_AS_F32)
        return ra_float_from_bits(ra_load_u32(at));
    return scales->as == RA_AS_F16 ? ra_widen_f16(ra_load_u16(at)) : ra_widen_bf16(ra_load_u16(at));
}

static bool is_zero(const RaScales *scales, size_t index)
{
    if (scales->as == RA_AS_INTEGER)
        return ra_little_endian(scales->bytes + index * scales->width, scales->width) == 0;
    return scale_at(scales, index) == 0;
}

static void keep_longer(RaStretch *longest, RaStretch other)
{
    if (other.length > longest->length)
        *longest = other;
}

/* A stretch of `least` blocks covers a multiple of `least`, so only those need a look. */
static void find_zeros(RaTally *tally, const RaScales *scales, size_t least)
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
            keep_longer(&tally->longest_zeros, (RaStretch){start, end - start});
        if (start == 0)
            tally->leading_zeros = end;
        probe = end + least;
    }
    while (tally->trailing_zeros < count && is_zero(scales, count - 1 - tally->trailing_zeros))
        tally->trailing_zeros++;
}

static void add_one_by_one(RaTally *tally, const RaScales *scales, size_t from)
{
    for (size_t i = from; i < scales->count; i++) {
        double value = scale_at(scales, i);
        if (isfinite(value)) {
            tally->squares += value * value;
            continue;
        }
        if (tally->nans + tally->infinities == 0)
            tally->first_non_finite = i;
        tally->nans += isnan(value) != 0;
        tally->infinities += isinf(value) != 0;
    }
}

/* A NaN or an infinity spoils the sum, so the fast path needs no test for them. */
static void add_squares(RaTally *tally, const RaScales *scales, const RaScanKernels *kernels)
{
    RaAddSquares *kernel = scales->as == RA_AS_F32   ? kernels->f32
                           : scales->as == RA_AS_F16 ? kernels->f16
                                                     : kernels->bf16;
    float lanes[RA_SCAN_LANES] = {0};
    size_t whole = scales->count - scales->count % RA_SCAN_LANES;
    kernel(scales->bytes, whole, lanes);
    double sum = 0;
    for (size_t i = 0; i < RA_SCAN_LANES; i += 4)
        sum += ((double)lanes[i] + lanes[i + 1]) + ((double)lanes[i + 2] + lanes[i + 3]);
    /* Squares can also overflow a float, or underflow. */
    bool is_sound = isfinite(sum) && sum > 1e-25;
    tally->squares += is_sound ? sum : 0;
    add_one_by_one(tally, scales, is_sound ? whole : 0);
}

static void add_halves(RaTally *tally, const RaScanKernels *kernels, const uint8_t *values,
                       size_t count, uint8_t *room)
{
    size_t whole = count - count % RA_SCAN_LANES;
    kernels->split(values, whole, room, &tally->lows);
    ra_scan_kernels_plain.split(values + 4 * whole, count - whole, room + 2 * whole, &tally->lows);
    RaTally highs = {0};
    add_squares(&highs, &(RaScales){room, RA_AS_F16, 2, count}, kernels);
    tally->high_squares = highs.nans + highs.infinities > 0 ? NAN : highs.squares;
}

void ra_tally_add(RaTally *tally, const RaScaleReader *reader, const RaScanKernels *kernels,
                  const uint8_t *blocks, size_t count)
{
    const RaType *type = reader->type;
    _Alignas(64) uint8_t room[4 * BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        const uint8_t *start = blocks + done * type->block_bytes;
        RaTally batch = {.blocks = MIN(BATCH, count - done)};
        RaScales scales = ra_scales_of(reader, start, batch.blocks, room);
        if (scales.as != RA_AS_INTEGER)
            add_squares(&batch, &scales, kernels);
        find_zeros(&batch, &scales, RA_LEAST_STRETCH_BYTES / type->block_bytes);
        if (type == ra_type_f32)
            add_halves(&batch, kernels, start, batch.blocks, room);
        ra_tally_join(tally, &batch);
    }
}

void ra_tally_join(RaTally *tally, const RaTally *next)
{
    uint64_t seam = tally->blocks;
    if (tally->nans + tally->infinities == 0)
        tally->first_non_finite = seam + next->first_non_finite;
    tally->nans += next->nans;
    tally->infinities += next->infinities;
    tally->squares += next->squares;

    if (next->leading_zeros < next->blocks)
        keep_longer(
            &tally->longest_zeros,
            (RaStretch){seam - tally->trailing_zeros, tally->trailing_zeros + next->leading_zeros});
    keep_longer(&tally->longest_zeros,
                (RaStretch){seam + next->longest_zeros.start, next->longest_zeros.length});
    if (tally->leading_zeros == seam)
        tally->leading_zeros += next->leading_zeros;
    if (next->trailing_zeros < next->blocks)
        tally->trailing_zeros = 0;
    tally->trailing_zeros += next->trailing_zeros;

    tally->lows.zeros += next->lows.zeros;
    tally->lows.zero_lows += next->lows.zero_lows;
    tally->lows.any_bits |= next->lows.any_bits;
    tally->high_squares += next->high_squares;
    tally->blocks += next->blocks;
}
