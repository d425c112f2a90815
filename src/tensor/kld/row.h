/* All that is measured at one position. */
#pragma once

#include "tensor/kld/kernels/kernel.h"
#include "tensor/kld/window_match.h"

/* Extra columns pass for padding while they hold no more of a row's probability than this. */
#define RA_MAX_PADDING_PROBABILITY 1e-4

typedef struct {
    guint top;                     /* the first of the likeliest tokens */
    double target_log_probability; /* the next token's log-probability, or NaN without one */
    bool is_target_clamped;        /* so that `target` is only an upper bound */
    double padding;    /* the probability in the columns past the vocabulary; inf for NaN */
    double code_range; /* how many nats llama.cpp's codes span */
} RaRowSide;

/* What llama.cpp's format hides. All zero for other files. */
typedef struct {
    double mass_left_out; /* the reference's probability under the cutoff */
    double mass_clamped;  /* its probability on tokens that the candidate's file has at its floor */
    double lower_bound;   /* a sum over the same tokens that is never above the true divergence */
} RaLlamaBias;

typedef struct {
    double divergence; /* finite, and not negative */
    RaRowSide sides[RA_SIDES];
    RaLlamaBias bias;
    RaKldChecksum checksum; /* of the reference's values */
} RaKldRow;

/* One thread's buffers and open files. */
typedef struct RaRowWorkspace RaRowWorkspace;

RaRowWorkspace *ra_row_workspace_new(const RaWindowMatch *match, const RaKldKernel *kernel);
void ra_row_workspace_free(RaRowWorkspace *workspace);

/* Some of a pair's rows in sequence. */
typedef struct {
    const RaWindowPair *pair;
    guint first;
    guint count;
    bool uses_mapping; /* map them all into memory, and do not copy a block at a time */
    RaKldRow *rows;    /* for the results */
} RaRowRange;

/* The error names the file, the window, the row and the token. */
bool ra_rows_measure(RaRowWorkspace *workspace, RaRowRange range, GError **error) RA_MUST_CHECK;
