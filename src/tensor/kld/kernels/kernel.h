/* The inner loops over logits. A kernel is one implementation of them. Every vector kernel uses 16
 * lanes and adds in the same order, so they all give identical results. The plain kernel uses
 * doubles, and the vector kernels are tested against it.
 *
 * This folder does not use GLib, so its test can be built with only a cross-compiler. */
#pragma once

#include "tensor/processor.h"

#include <stddef.h>
#include <stdint.h>

/* The vector kernels need the number of entries to be a multiple of this. */
#define RA_KLD_LANES 16

/* The maximum number of entries in a block. */
#define RA_KLD_MAX_BLOCK 16384

/* In moments(), a logit may be at most this far below its shift, so that exp() fits in a float. */
#define RA_KLD_EXP_RANGE 76.0F

/* llama.cpp's divergence includes only tokens whose reference log-probability is above this. */
#define RA_KLD_CUTOFF (-16.0F)

/* A block: the same range of columns from a row of the reference and a row of the candidate. */
typedef struct {
    const float *reference;
    const float *candidate;
    size_t count;
} RaKldBlock;

/* The constant that is subtracted from each side's logits before exp(). */
typedef struct {
    float reference;
    float candidate;
} RaKldShifts;

typedef struct {
    float lowest;
    float highest;
} RaKldBounds;

/* Fletcher's checksum, modulo 2^32, over the bit patterns of floats. */
typedef struct {
    uint32_t sum;
    uint32_t sum_of_sums;
} RaKldChecksum;

/* The bounds are undefined if the block contains a NaN. */
typedef struct {
    RaKldBounds reference;
    RaKldBounds candidate;
    RaKldChecksum checksum; /* of the reference */
} RaKldBlockStats;

/* Let x and y be the shifted logits of the reference and the candidate, w = exp(x) and d = y - x. A
 * NaN in either side makes `difference` NaN. */
typedef struct {
    double weight;     /* the sum of w */
    double difference; /* the sum of w d */
    double excess;     /* the sum of w (exp(d) - 1 - d), whose terms are never negative */
} RaKldMoments;

/* The sums for llama.cpp's formula. x and y are the log-probabilities of the reference and the
 * candidate, and only entries with x > RA_KLD_CUTOFF are included. */
typedef struct {
    double divergence;     /* the sum of exp(x) (x - y) */
    double reference_mass; /* the sum of exp(x) */
    double candidate_mass; /* the sum of exp(y) */
    double clamped_mass;   /* the sum of exp(x) where y <= candidate_floor */
} RaKldTruncatedSums;

typedef struct {
    /* These three convert stored values to floats. */
    void (*widen_f16)(const uint16_t *bits, float *out, size_t count);
    void (*widen_bf16)(const uint16_t *bits, float *out, size_t count);
    void (*widen_codes)(const uint16_t *codes, float scale, float floor, float *out, size_t count);
    /* The index of the first entry that equals `value`, or `count`. */
    size_t (*find)(const float *values, size_t count, float value);
    RaKldBlockStats (*block_stats)(RaKldBlock block);
    RaKldMoments (*moments)(RaKldBlock block, RaKldShifts shifts);
    RaKldTruncatedSums (*truncated_sums)(RaKldBlock block, RaKldShifts shifts,
                                         float candidate_floor);
} RaKldKernel;

extern const RaKldKernel ra_kld_plain;
extern const RaKldKernel ra_kld_neon;
extern const RaKldKernel ra_kld_avx2;
extern const RaKldKernel ra_kld_avx512;

/* Returns NULL if this processor cannot run the kernel. */
const RaKldKernel *ra_kld_kernel(RaInstructionSet vectors);
