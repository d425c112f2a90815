/* KL(reference || candidate) over two captures of logits.
 *
 *   capture.h   finds the windows, through manifest.h, folder.h and logit_file.h
 *   lineup.h    checks that they belong together, and pairs their rows
 *   row.h       measures a row, a block at a time, through part.h and kernel.h
 *   summary.h   gathers the rows in order, so that the threads never change a digit */
#pragma once

#include "tensor/kld/summary.h"

/* Called on the caller's thread. `things` is what is being counted, such as "rows compared". */
typedef struct {
    void (*report)(void *data, const char *unit, guint done, guint total);
    void *data;
} RaKldProgress;

typedef struct {
    RaStatedLayout stated;
    const RaKldKernel *kernel;
    guint threads; /* 1 or more */
    bool skips_hashes;
    RaKldProgress progress; /* may be zeros */
} RaKldOptions;

typedef struct {
    RaCapture *captures[RA_SIDES];
    RaWindowMatch *match;
    guint hashes_checked; /* files whose manifest has a SHA-256 for them */
    guint hashes_skipped;
    RaKldSummary summary;
} RaKld;

RaKld *ra_kld_compare(const char *reference, const char *candidate, const RaKldOptions *options,
                      GError **error) RA_MUST_CHECK;
void ra_kld_free(RaKld *kld);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaKld, ra_kld_free)
