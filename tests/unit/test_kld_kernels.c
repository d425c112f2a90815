/* Tests each vector kernel that this processor can run against the plain kernel. This file prints
 * TAP itself and needs only libm, so that kld_kernels.sh can cross-compile it. */
#include "tensor/floats.h"
#include "tensor/kld/kernels/partial.h"

#include <math.h>
#include <stdio.h>

/* The vector kernel at AVX-512's width, in portable C. qemu cannot emulate AVX-512, so this tests
 * that width on processors without it. Every vector kernel must give the same results. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define WIDTH 16
#define TARGET
#define KERNEL portable

typedef float Floats __attribute__((vector_size(4 * WIDTH)));

#define BY_LANE(name, parameters, lane)                                                            \
    static inline __attribute__((always_inline)) Floats name parameters                            \
    {                                                                                              \
        Floats out = {0};                                                                          \
        for (int i = 0; i < WIDTH; i++)                                                            \
            out[i] = (lane);                                                                       \
        return out;                                                                                \
    }

BY_LANE(multiply_add, (Floats a, Floats b, Floats c), fmaf(a[i], b[i], c[i]))
BY_LANE(vector_max, (Floats a, Floats b), fmaxf(a[i], b[i]))
BY_LANE(vector_min, (Floats a, Floats b), fminf(a[i], b[i]))
BY_LANE(load_f16, (const uint16_t *bits), ra_widen_f16(bits[i]))

#include "tensor/kld/kernels/kernel_vector.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static float reference[RA_KLD_MAX_BLOCK];
static float candidate[RA_KLD_MAX_BLOCK];
static RaKldScratch scratch;

static const size_t sizes[] = {16, 48, 256, 272, 4000, RA_KLD_MAX_BLOCK};
static const double noises[] = {0, 1e-4, 2e-3, 0.1, 1, 6};

/* An approximately normal random number, with mean 0 and variance 1. */
static double random_normal(uint64_t *state)
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        sum += (double)(*state >> 11) * 0x1p-52 - 1;
    }
    return sum;
}

static RaKldBlock make_block(size_t count, double noise, double centre)
{
    uint64_t state = count + (uint64_t)(1e6 * noise);
    for (size_t i = 0; i < count; i++) {
        reference[i] = (float)(centre + 3 * random_normal(&state));
        candidate[i] = (float)(reference[i] + noise * random_normal(&state));
    }
    return (RaKldBlock){reference, candidate, count};
}

static bool is_close(double actual, double expected, double absolute)
{
    if (fabs(actual - expected) <= 3e-6 * fabs(expected) + absolute)
        return true;
    printf("# %.17g is not %.17g\n", actual, expected);
    return false;
}

static bool are_same(const float *left, const float *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ra_float_bits(left[i]) != ra_float_bits(right[i]) &&
            !(isnan(left[i]) && isnan(right[i])))
            return false;
    return true;
}

static bool widens_every_bit_pattern(const RaKldKernel *kernel)
{
    static uint16_t bits[RA_KLD_MAX_BLOCK];
    bool passes = true;
    for (size_t start = 0; start <= UINT16_MAX; start += RA_KLD_MAX_BLOCK) {
        for (size_t i = 0; i < RA_KLD_MAX_BLOCK; i++)
            bits[i] = (uint16_t)(start + i);
        ra_kld_plain.widen_f16(bits, reference, RA_KLD_MAX_BLOCK);
        kernel->widen_f16(bits, candidate, RA_KLD_MAX_BLOCK);
        passes &= are_same(reference, candidate, RA_KLD_MAX_BLOCK);
        ra_kld_plain.widen_bf16(bits, reference, RA_KLD_MAX_BLOCK);
        kernel->widen_bf16(bits, candidate, RA_KLD_MAX_BLOCK);
        passes &= are_same(reference, candidate, RA_KLD_MAX_BLOCK);
        ra_kld_plain.widen_codes(bits, 16.0F / 65535, -16.7F, reference, RA_KLD_MAX_BLOCK);
        kernel->widen_codes(bits, 16.0F / 65535, -16.7F, candidate, RA_KLD_MAX_BLOCK);
        passes &= are_same(reference, candidate, RA_KLD_MAX_BLOCK);
    }
    return passes;
}

static bool finds_the_first_match(const RaKldKernel *kernel)
{
    RaKldBlock block = make_block(528, 0, 0);
    bool passes = kernel->find(reference, block.count, 99) == block.count;
    for (size_t i = block.count; i-- > 0;) {
        reference[i] = 99;
        passes &= kernel->find(reference, block.count, 99) == i;
    }
    return passes;
}

static bool block_stats_agree(const RaKldKernel *kernel, RaKldBlock block)
{
    RaKldBlockStats found = kernel->block_stats(block);
    RaKldBlockStats expected = ra_kld_plain.block_stats(block);
    return found.reference.lowest == expected.reference.lowest &&
           found.reference.highest == expected.reference.highest &&
           found.candidate.lowest == expected.candidate.lowest &&
           found.candidate.highest == expected.candidate.highest &&
           found.checksum.sum == expected.checksum.sum &&
           found.checksum.sum_of_sums == expected.checksum.sum_of_sums;
}

static RaKldPartial measure(const RaKldKernel *kernel, RaKldBlock block)
{
    return ra_kld_partial_measure(kernel, block, kernel->block_stats(block), &scratch);
}

static bool divergence_agrees(const RaKldKernel *kernel, RaKldBlock block)
{
    RaKldPartial found = measure(kernel, block);
    RaKldPartial expected = measure(&ra_kld_plain, block);
    return is_close(found.divergence, expected.divergence, 3e-10) &&
           is_close(found.reference_log_sum, expected.reference_log_sum, 1e-6) &&
           is_close(found.candidate_log_sum, expected.candidate_log_sum, 1e-6) &&
           found.divergence == measure(&portable, block).divergence;
}

static bool truncated_sums_agree(const RaKldKernel *kernel, RaKldBlock block)
{
    RaKldPartial partial = measure(&ra_kld_plain, block);
    RaKldShifts shifts = {(float)partial.reference_log_sum, (float)partial.candidate_log_sum};
    RaKldTruncatedSums found = kernel->truncated_sums(block, shifts, -12);
    RaKldTruncatedSums expected = ra_kld_plain.truncated_sums(block, shifts, -12);
    return is_close(found.divergence, expected.divergence, 1e-7) &&
           is_close(found.reference_mass, expected.reference_mass, 0) &&
           is_close(found.candidate_mass, expected.candidate_mass, 0) &&
           is_close(found.clamped_mass, expected.clamped_mass, 0) &&
           found.divergence == portable.truncated_sums(block, shifts, -12).divergence;
}

static bool agrees_on_every_block(const RaKldKernel *kernel)
{
    bool passes = true;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        for (size_t j = 0; j < COUNT(noises); j++) {
            RaKldBlock block = make_block(sizes[i], noises[j], j % 2 ? -100 : 5);
            passes &= block_stats_agree(kernel, block) && divergence_agrees(kernel, block) &&
                      truncated_sums_agree(kernel, block);
            passes &= noises[j] > 0 || measure(kernel, block).divergence == 0;
        }
    }
    return passes;
}

static bool agrees_on_masked_and_distant_logits(const RaKldKernel *kernel)
{
    RaKldBlock block = make_block(1024, 0.1, 0);
    for (size_t i = 0; i < block.count; i += 7)
        reference[i] = candidate[i] = -INFINITY;
    reference[1] = -INFINITY;
    candidate[2] = -300;
    reference[3] = -1e30F;
    bool passes = block_stats_agree(kernel, block) && divergence_agrees(kernel, block);
    candidate[4] = -INFINITY;
    return passes && measure(kernel, block).divergence == INFINITY;
}

static bool propagates_nan(const RaKldKernel *kernel)
{
    const float bad_values[] = {NAN, INFINITY};
    bool passes = true;
    for (size_t place = 0; place < 2 * 48; place++) {
        for (size_t i = 0; i < COUNT(bad_values); i++) {
            RaKldBlock block = make_block(48, 0.1, 0);
            (place % 2 ? reference : candidate)[place / 2] = bad_values[i];
            passes &= isnan(measure(kernel, block).divergence) != 0;
        }
    }
    return passes;
}

int main(void)
{
    static const struct {
        const char *name;
        bool (*passes)(const RaKldKernel *kernel);
    } tests[] = {
        {"widens every bit pattern", widens_every_bit_pattern},
        {"finds the first match", finds_the_first_match},
        {"agrees on every block", agrees_on_every_block},
        {"agrees on masked and distant logits", agrees_on_masked_and_distant_logits},
        {"propagates NaN", propagates_nan},
    };
    int number = 0;
    bool failed = false;
    for (RaInstructionSet vectors = 0; ra_instruction_set_words[vectors]; vectors++) {
        bool is_portable = vectors == RA_VECTORS_PLAIN;
        const RaKldKernel *kernel = is_portable ? &portable : ra_kld_kernel(vectors);
        const char *name = is_portable ? "portable 16 lanes" : ra_instruction_set_words[vectors];
        if (!kernel)
            printf("ok %d - %s # SKIP this processor cannot run it\n", ++number, name);
        for (size_t i = 0; kernel && i < COUNT(tests); i++) {
            bool passes = tests[i].passes(kernel);
            failed |= !passes;
            printf("%s %d - %s %s\n", passes ? "ok" : "not ok", ++number, name, tests[i].name);
        }
    }
    printf("1..%d\n", number);
    return failed;
}
