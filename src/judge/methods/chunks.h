/* Pairs two perplexities by their chunks of text. The error that llama-perplexity prints is mostly
 * that of the text, which both share, so the paired interval is several times narrower. */
#pragma once

#include "judge/methods/samples.h"

typedef struct {
    RaInterval change; /* 95%, as a fraction of the earlier perplexity */
    double p;          /* two-sided, from a paired t test */
} RaChunkTest;

/* Both results are NaN unless the two have the same number of chunks, and two or more. */
RaChunkTest ra_test_chunks(const RaQuantity *earlier, const RaQuantity *later);
