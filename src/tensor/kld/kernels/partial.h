/* The divergence over a part of the vocabulary. Parts join by the chain rule, in which no term is
 * negative, so a row can be read a block at a time and each block is seen only once. */
#pragma once

#include "tensor/kld/kernels/kernel.h"

typedef struct {
    double reference_log_sum; /* the log of the sum of exp(logit); -INFINITY if all are masked */
    double candidate_log_sum;
    double divergence; /* between the two sides, each normalised over this part alone */
} RaKldPartial;

extern const RaKldPartial ra_kld_empty_partial;

RaKldPartial ra_kld_partial_merge(RaKldPartial left, RaKldPartial right);

/* Room to sort a block's entries. */
typedef struct {
    float reference[RA_KLD_MAX_BLOCK];
    float candidate[RA_KLD_MAX_BLOCK];
} RaKldScratch;

/* `survey` is the kernel's, of this block. The divergence is NaN if a logit is NaN or +inf, and
 * infinite if the candidate masks a token that the reference does not. */
RaKldPartial ra_kld_partial_measure(const RaKldKernel *kernel, RaKldBlock block,
                                    RaKldBlockStats stats, RaKldScratch *scratch);
