/* The loops over logits. Every vector kernel works in 16 lanes and adds in the same order, so all
 * give the same bits; the plain one works in doubles, and is what they are tested against.
 * Nothing here or in part.h uses GLib, so that a cross-compiler alone can build the test. */
#pragma once

#include "tensor/processor.h"

#include <stddef.h>
#include <stdint.h>

/* The vector kernels take only multiples of this many entries. */
#define RA_KLD_LANES 16

/* The most entries in a block. */
#define RA_KLD_MAX_BLOCK 16384

/* How far a logit may lie from its origin in moments(), so that every exponential fits a float. */
#define RA_KLD_EXP_RANGE 76.0F

/* llama.cpp leaves out the tokens whose log-probability under the reference is not above this. */
#define RA_KLD_CUTOFF (-16.0F)

/* The same stretch of a row, from the reference and from the candidate. */
typedef struct {
    const float *reference;
    const float *candidate;
    size_t count;
} RaKldBlock;

/* What is subtracted from each side's logits. */
typedef struct {
    float reference;
    float candidate;
} RaKldShifts;

typedef struct {
    float lowest;
    float highest;
} RaKldBounds;

/* Fletcher's, modulo 2^32, of the bits of some floats. */
typedef struct {
    uint32_t sum;
    uint32_t sum_of_sums;
} RaKldChecksum;

/* The bounds mean nothing if there is a NaN. */
typedef struct {
    RaKldBounds reference;
    RaKldBounds candidate;
    RaKldChecksum checksum; /* of the reference */
} RaKldBlockStats;

/* With x and y the two sides less their origins, w = exp(x) and d = y - x. A NaN spreads to `gap`.
 */
typedef struct {
    double weight;     /* the sum of w */
    double difference; /* of w d */
    double excess;     /* of w (exp(d) - 1 - d), which no term cancels */
} RaKldMoments;

/* With x and y as log-probabilities, over the entries whose x is above the cutoff. */
typedef struct {
    double divergence;     /* the sum of exp(x) (x - y) */
    double reference_mass; /* of exp(x) */
    double candidate_mass; /* of exp(y) */
    double clamped_mass;   /* of exp(x), where the candidate is at its floor */
} RaKldTruncatedSums;

typedef struct {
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

/* NULL unless this processor can run it. */
const RaKldKernel *ra_kld_kernel(RaVectors vectors);
