/* Measures one position of the text, by comparing a row of the reference with a row of the
 * candidate. The "target" of a row is the token that actually comes next in the text. */
#pragma once

#include "tensor/kld/content.h"
#include "tensor/kld/kernels/kernel.h"
#include "tensor/kld/window_match.h"

/* Columns beyond the vocabulary count as padding if their total probability is at most this. */
#define RA_MAX_PADDING_PROBABILITY 1e-4

typedef struct {
    guint top;                     /* the most likely token; the lowest id wins a tie */
    double target_log_probability; /* NaN if the target is unknown */
    bool is_target_clamped;        /* if so, the log-probability is only an upper bound */
    double padding;    /* the probability of the padding columns; infinite if any is NaN */
    double code_range; /* the range of a llama.cpp row's codes, in nats */
    RaRowContent content;
} RaRowSide;

/* The bias caused by llama.cpp's cutoff, and by the clamping that RaCodeScale describes. It is all
 * zero for other formats. A mass is a total probability under the reference. */
typedef struct {
    double mass_left_out; /* of the tokens below RA_KLD_CUTOFF */
    double mass_clamped;  /* of the tokens that the candidate's file clamps */
    double lower_bound;   /* a lower bound on the true divergence */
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

/* Consecutive rows of one pair of windows. */
typedef struct {
    const RaWindowPair *pair;
    guint first;
    guint count;
    bool uses_mapping; /* whether to mmap() the rows, rather than read one block at a time */
    RaKldRow *rows;    /* receives `count` results */
} RaRowRange;

/* An error names the file, the window and the row. */
bool ra_rows_measure(RaRowWorkspace *workspace, RaRowRange range, GError **error) RA_MUST_CHECK;
