/* The shared source of the vector kernels. Before including it, a file must define:
 *
 *   WIDTH    the number of floats in a register
 *   TARGET   the function attribute that enables the instruction set
 *   KERNEL   the name for the RaKldKernel that this file defines
 *   Floats   the register type
 *
 * and four operations that GCC's vector extension lacks: multiply_add(a, b, c), which is a fused a
 * * b + c, vector_max(), vector_min() and load_f16(). */
#pragma once

#include "tensor/kld/kernels/kernel.h"

#include <math.h>
#include <string.h>

typedef uint32_t Words __attribute__((vector_size(4 * WIDTH)));
typedef int32_t Integers __attribute__((vector_size(4 * WIDTH)));
typedef uint16_t Shorts __attribute__((vector_size(2 * WIDTH)));

#define INLINE static inline __attribute__((always_inline)) TARGET

enum {
    /* A float sum drops terms smaller than 2^-24 of itself. So the entries are summed in segments
     * of 16 per lane, and the sum of each segment is added to a double. */
    SEGMENT = 16 * RA_KLD_LANES,
};

INLINE Floats broadcast(float value)
{
    return value - (Floats){0};
}

INLINE Floats load(const float *values)
{
    Floats loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

/* In a mapped file the next block directly follows this one, so it can be prefetched while this one
 * is summed. block_stats() prefetches a quarter and moments() the rest, in proportion to their
 * running times. If the block is not mapped, the prefetch is useless but harmless. */
INLINE void prefetch_next_block(RaKldBlock block, size_t index)
{
    size_t distance = (block.count + index) * sizeof(float);
    __builtin_prefetch((const void *)((uintptr_t)block.reference + distance), 0, 2);
    __builtin_prefetch((const void *)((uintptr_t)block.candidate + distance), 0, 2);
}

INLINE void store(float *out, Floats values)
{
    memcpy(out, &values, sizeof values);
}

INLINE Words load_shorts(const uint16_t *values)
{
    Shorts loaded;
    memcpy(&loaded, values, sizeof loaded);
    return __builtin_convertvector(loaded, Words);
}

INLINE Floats zero_unless(Words condition, Floats values)
{
    return (Floats)(condition & (Words)values);
}

INLINE bool is_any(Words conditions)
{
    uint32_t any = 0;
    for (size_t i = 0; i < WIDTH; i++)
        any |= conditions[i];
    return any != 0;
}

/* Range reduction for exp(): x = k ln 2 + r, where k is an integer and |r| <= ln(2) / 2. */
typedef struct {
    Words exponent; /* k, shifted into the exponent bits of a float */
    Floats r;
} Reduced;

INLINE Reduced reduce(Floats x)
{
    const Floats rounding_constant = broadcast(0x1.8p23F); /* adding it leaves k in the low bits */
    Floats rounded = multiply_add(x, broadcast(1.44269504F), rounding_constant);
    return (Reduced){(Words)rounded << 23,
                     multiply_add(rounded - rounding_constant, broadcast(-0.693147181F), x)};
}

/* exp(x) for |x| < 87. The polynomial is a minimax fit, within 1e-7 relative. */
INLINE Floats exponential(Floats x)
{
    Reduced reduced = reduce(x);
    Floats sum = multiply_add(broadcast(0.00829027221F), reduced.r, broadcast(0.0418981612F));
    sum = multiply_add(sum, reduced.r, broadcast(0.166676387F));
    sum = multiply_add(sum, reduced.r, broadcast(0.499991477F));
    sum = multiply_add(sum, reduced.r, broadcast(0.999999702F));
    sum = multiply_add(sum, reduced.r, broadcast(1));
    return (Floats)((Words)sum + reduced.exponent);
}

/* exp(d) - 1 - d for |d| < 87, as (2^k - 1 - d) + 2^k r + 2^k (exp(r) - 1 - r). When k is 0 the
 * first two terms cancel exactly, so a tiny d keeps its relative accuracy. */
INLINE Floats excess(Floats d)
{
    Reduced reduced = reduce(d);
    Floats sum = multiply_add(broadcast(0.00139055005F), reduced.r, broadcast(0.00836295541F));
    sum = multiply_add(sum, reduced.r, broadcast(0.0416667648F));
    sum = multiply_add(sum, reduced.r, broadcast(0.166665792F));
    sum = multiply_add(sum, reduced.r, broadcast(0.5F));
    Floats power = (Floats)((Words)broadcast(1) + reduced.exponent);
    Floats slope = power * reduced.r;
    return multiply_add(slope, sum * reduced.r, (power - broadcast(1) - d) + slope);
}

typedef struct {
    double lanes[RA_KLD_LANES];
} Total;

INLINE void add_to_total(Total *total, size_t first_lane, Floats sums)
{
    for (size_t i = 0; i < WIDTH; i++)
        total->lanes[first_lane + i] += sums[i];
}

INLINE double sum_of(const Total *total)
{
    double sum = 0;
    for (size_t i = 0; i < RA_KLD_LANES; i++)
        sum += total->lanes[i];
    return sum;
}

INLINE size_t end_of_segment(size_t start, size_t count)
{
    return count - start < SEGMENT ? count : start + SEGMENT;
}

TARGET static void widen_f16(const uint16_t *bits, float *out, size_t count)
{
    for (size_t i = 0; i < count; i += WIDTH)
        store(out + i, load_f16(bits + i));
}

TARGET static void widen_bf16(const uint16_t *bits, float *out, size_t count)
{
    for (size_t i = 0; i < count; i += WIDTH)
        store(out + i, (Floats)(load_shorts(bits + i) << 16));
}

TARGET static void widen_codes(const uint16_t *codes, float scale, float floor, float *out,
                               size_t count)
{
    for (size_t i = 0; i < count; i += WIDTH)
        store(out + i,
              __builtin_convertvector((Integers)load_shorts(codes + i), Floats) * scale + floor);
}

TARGET static size_t find(const float *values, size_t count, float value)
{
    for (size_t start = 0; start < count; start += SEGMENT) {
        size_t end = end_of_segment(start, count);
        Words found = {0};
        for (size_t i = start; i < end; i += WIDTH)
            found |= (Words)(load(values + i) == value);
        if (is_any(found))
            return start + ra_kld_plain.find(values + start, end - start, value);
    }
    return count;
}

INLINE RaKldBounds bounds_of(Floats lowest, Floats highest)
{
    RaKldBounds bounds = {INFINITY, -INFINITY};
    for (size_t i = 0; i < WIDTH; i++) {
        bounds.lowest = lowest[i] < bounds.lowest ? lowest[i] : bounds.lowest;
        bounds.highest = highest[i] > bounds.highest ? highest[i] : bounds.highest;
    }
    return bounds;
}

TARGET static RaKldBlockStats block_stats(RaKldBlock block)
{
    Floats lowest[2] = {broadcast(INFINITY), broadcast(INFINITY)};
    Floats highest[2] = {broadcast(-INFINITY), broadcast(-INFINITY)};
    Words sums = {0};
    Words sums_of_sums = {0};
    for (size_t i = 0; i < block.count; i += WIDTH) {
        prefetch_next_block(block, i / 4);
        Floats reference = load(block.reference + i);
        Floats candidate = load(block.candidate + i);
        lowest[0] = vector_min(lowest[0], reference);
        highest[0] = vector_max(highest[0], reference);
        lowest[1] = vector_min(lowest[1], candidate);
        highest[1] = vector_max(highest[1], candidate);
        sums += (Words)reference;
        sums_of_sums += sums;
    }
    RaKldChecksum checksum = {0};
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        checksum.sum += sums[lane];
        checksum.sum_of_sums += WIDTH * sums_of_sums[lane] - lane * sums[lane];
    }
    return (RaKldBlockStats){bounds_of(lowest[0], highest[0]), bounds_of(lowest[1], highest[1]),
                             checksum};
}

TARGET static RaKldMoments moments(RaKldBlock block, RaKldShifts shifts)
{
    Total totals[3] = {0};
    size_t prefetched = block.count / 4;
    for (size_t start = 0; start < block.count; start += SEGMENT) {
        size_t end = end_of_segment(start, block.count);
        for (size_t lane = 0; lane < RA_KLD_LANES; lane += WIDTH) {
            Floats sums[3] = {0};
            for (size_t i = start + lane; i < end; i += RA_KLD_LANES) {
                prefetch_next_block(block, prefetched);
                prefetched += 3 * WIDTH / 4;
                Floats x = load(block.reference + i) - shifts.reference;
                Floats d = (load(block.candidate + i) - shifts.candidate) - x;
                Floats weight = exponential(x);
                sums[0] += weight;
                sums[1] = multiply_add(weight, d, sums[1]);
                sums[2] = multiply_add(weight, excess(d), sums[2]);
            }
            add_to_total(&totals[0], lane, sums[0]);
            add_to_total(&totals[1], lane, sums[1]);
            add_to_total(&totals[2], lane, sums[2]);
        }
    }
    return (RaKldMoments){sum_of(&totals[0]), sum_of(&totals[1]), sum_of(&totals[2])};
}

TARGET static RaKldTruncatedSums truncated_sums(RaKldBlock block, RaKldShifts shifts,
                                                float candidate_floor)
{
    Total totals[4] = {0};
    for (size_t start = 0; start < block.count; start += SEGMENT) {
        size_t end = end_of_segment(start, block.count);
        for (size_t lane = 0; lane < RA_KLD_LANES; lane += WIDTH) {
            Floats sums[4] = {0};
            for (size_t i = start + lane; i < end; i += RA_KLD_LANES) {
                Floats x = load(block.reference + i) - shifts.reference;
                Floats y = load(block.candidate + i) - shifts.candidate;
                Words is_included = (Words)(x > RA_KLD_CUTOFF);
                Floats p = zero_unless(is_included, exponential(x));
                sums[0] = multiply_add(p, zero_unless(is_included, x - y), sums[0]);
                sums[1] += p;
                sums[2] += zero_unless(is_included,
                                       exponential(vector_max(y, broadcast(-RA_KLD_EXP_RANGE))));
                sums[3] += zero_unless((Words)(y <= candidate_floor), p);
            }
            add_to_total(&totals[0], lane, sums[0]);
            add_to_total(&totals[1], lane, sums[1]);
            add_to_total(&totals[2], lane, sums[2]);
            add_to_total(&totals[3], lane, sums[3]);
        }
    }
    return (RaKldTruncatedSums){sum_of(&totals[0]), sum_of(&totals[1]), sum_of(&totals[2]),
                                sum_of(&totals[3])};
}

const RaKldKernel KERNEL = {widen_f16,   widen_bf16, widen_codes,   find,
                            block_stats, moments,    truncated_sums};
