/* The KL divergence over a subset of the vocabulary. Partial results are merged with the chain rule
 * for KL divergence, whose terms are never negative. This lets a row be measured in a single pass,
 * one block at a time. */
#pragma once

#include "tensor/kld/kernels/kernel.h"

typedef struct {
    double reference_log_sum; /* log(sum(exp(logit))); -INFINITY if every logit is -inf */
    double candidate_log_sum;
    double divergence; /* with each side normalised over this subset only */
} RaKldPartial;

extern const RaKldPartial ra_kld_empty_partial;

RaKldPartial ra_kld_partial_merge(RaKldPartial left, RaKldPartial right);

/* Buffers for reordering a block's entries. */
typedef struct {
    float reference[RA_KLD_MAX_BLOCK];
    float candidate[RA_KLD_MAX_BLOCK];
} RaKldScratch;

/* `stats` must be the kernel's block_stats() for this block. The divergence is NaN if a logit is
 * NaN or +inf. It is infinite if a logit is -inf in the candidate but not in the reference. */
RaKldPartial ra_kld_partial_measure(const RaKldKernel *kernel, RaKldBlock block,
                                    RaKldBlockStats stats, RaKldScratch *scratch);
