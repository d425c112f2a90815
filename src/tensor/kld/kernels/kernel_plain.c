/* The kernel's definition, in doubles. It takes any number of entries. */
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

static RaKldBounds include(RaKldBounds bounds, float value)
{
    return (RaKldBounds){value < bounds.lowest ? value : bounds.lowest,
                         value > bounds.highest ? value : bounds.highest};
}

static RaKldSurvey survey(RaKldBlock block)
{
    RaKldSurvey found = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {0}};
    for (size_t i = 0; i < block.count; i++) {
        found.reference = include(found.reference, block.reference[i]);
        found.candidate = include(found.candidate, block.candidate[i]);
        found.checksum.sum += ra_float_bits(block.reference[i]);
        found.checksum.sum_of_sums += found.checksum.sum;
    }
    return found;
}

static RaKldMoments moments(RaKldBlock block, RaKldOrigins origins)
{
    RaKldMoments sums = {0};
    for (size_t i = 0; i < block.count; i++) {
        double x = (double)block.reference[i] - origins.reference;
        double d = ((double)block.candidate[i] - origins.candidate) - x;
        double weight = exp(x);
        sums.weight += weight;
        sums.gap += weight * d;
        sums.excess += weight * (expm1(d) - d);
    }
    return sums;
}

static RaKldHead head(RaKldBlock block, RaKldOrigins origins, float candidate_floor)
{
    RaKldHead sums = {0};
    for (size_t i = 0; i < block.count; i++) {
        double x = block.reference[i] - origins.reference;
        double y = block.candidate[i] - origins.candidate;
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

const RaKldKernel ra_kld_plain = {widen_f16, widen_bf16, widen_codes, find, survey, moments, head};
