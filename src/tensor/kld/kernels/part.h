/* The divergence over a part of the vocabulary. Parts join by the chain rule, in which no term is
 * negative, so a row can be read a block at a time and each block is seen only once. */
#pragma once

#include "tensor/kld/kernels/kernel.h"

typedef struct {
    double reference_mass; /* the log of the sum of exp(logit); -INFINITY if all are masked */
    double candidate_mass;
    double divergence; /* between the two sides, each normalised over this part alone */
} RaKldPart;

extern const RaKldPart ra_kld_no_part;

RaKldPart ra_kld_part_join(RaKldPart left, RaKldPart right);

/* Room to sort a block's entries. */
typedef struct {
    float reference[RA_KLD_BLOCK];
    float candidate[RA_KLD_BLOCK];
} RaKldScratch;

/* `survey` is the kernel's, of this block. The divergence is NaN if a logit is NaN or +inf, and
 * infinite if the candidate masks a token that the reference does not. */
RaKldPart ra_kld_part_measure(const RaKldKernel *kernel, RaKldBlock block, RaKldSurvey survey,
                              RaKldScratch *scratch);
