/* Tells whether a row of numbers can be logits. A capture that saved the wrong array, or nothing,
 * would otherwise give a tiny divergence. */
#pragma once

#include "tensor/kld/kernels/kernel.h"

#include <math.h>

typedef enum {
    RA_ROW_LOGITS, /* or log-probabilities */
    RA_ROW_CONSTANT,
    RA_ROW_PROBABILITIES,
    RA_ROW_TOKEN_IDS,
    RA_ROW_CONTENT_COUNT,
} RaRowContent;

/* What the blocks of one row have shown so far. Start with RA_ROW_EVIDENCE_INIT. */
typedef struct {
    RaKldBounds bounds;
    double sum;        /* only while every value is between 0 and 1 */
    bool has_fraction; /* only of the blocks with values as large as token ids */
} RaRowEvidence;

#define RA_ROW_EVIDENCE_INIT ((RaRowEvidence){.bounds = {INFINITY, -INFINITY}})

/* For real logits, this looks only at `bounds`, which the kernel has computed already. */
void ra_row_evidence_add(RaRowEvidence *evidence, const float *values, size_t count,
                         RaKldBounds bounds);

RaRowContent ra_row_content(const RaRowEvidence *evidence);
