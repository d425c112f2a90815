/* The plain kernel, which defines the correct results. It uses doubles and accepts any count. */
#include "tensor/floats.h"
#include "tensor/kld/kernels/kernel.h"

#include <math.h>

static void widen_f16(const uint16_t *bits, float *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ra_widen_f16(bits[i]);
}

static void widen_bf16(const uint16_t *bits, float *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ra_widen_bf16(bits[i]);
}

static void widen_codes(const uint16_t *codes, float scale, float floor, float *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = scale * (float)codes[i] + floor;
}

static size_t find(const float *values, size_t count, float value)
{
    size_t i = 0;
    while (i < count && values[i] != value)
        i++;
    return i;
}

static RaKldBounds extend_bounds(RaKldBounds bounds, float value)
{
    return (RaKldBounds){value < bounds.lowest ? value : bounds.lowest,
                         value > bounds.highest ? value : bounds.highest};
}

static RaKldBlockStats block_stats(RaKldBlock block)
{
    RaKldBlockStats stats = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {0}};
    for (size_t i = 0; i < block.count; i++) {
        stats.reference = extend_bounds(stats.reference, block.reference[i]);
        stats.candidate = extend_bounds(stats.candidate, block.candidate[i]);
        stats.checksum.sum += ra_float_bits(block.reference[i]);
        stats.checksum.sum_of_sums += stats.checksum.sum;
    }
    return stats;
}

static RaKldMoments moments(RaKldBlock block, RaKldShifts shifts)
{
    RaKldMoments sums = {0};
    for (size_t i = 0; i < block.count; i++) {
        double x = (double)block.reference[i] - shifts.reference;
        double d = ((double)block.candidate[i] - shifts.candidate) - x;
        double weight = exp(x);
        sums.weight += weight;
        sums.difference += weight * d;
        sums.excess += weight * (expm1(d) - d);
    }
    return sums;
}

static RaKldTruncatedSums truncated_sums(RaKldBlock block, RaKldShifts shifts,
                                         float candidate_floor)
{
    RaKldTruncatedSums sums = {0};
    for (size_t i = 0; i < block.count; i++) {
        double x = block.reference[i] - shifts.reference;
        double y = block.candidate[i] - shifts.candidate;
        if (x <= RA_KLD_CUTOFF)
            continue;
        double p = exp(x);
        sums.divergence += p * (x - y);
        sums.reference_mass += p;
        sums.candidate_mass += exp(y);
        sums.clamped_mass += y <= candidate_floor ? p : 0;
    }
    return sums;
}

const RaKldKernel ra_kld_plain = {widen_f16,   widen_bf16, widen_codes,   find,
                                  block_stats, moments,    truncated_sums};
