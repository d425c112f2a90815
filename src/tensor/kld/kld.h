/* Measures KL(reference || candidate) between two captures, which are two models' saved logits.
 *
 *   input/capture.h  finds each capture's windows and reads their headers
 *   window_match.h   checks that the captures cover the same text, and pairs their rows
 *   row.h            measures each pair of rows, with the loops in kernels/
 *   summary.h        combines the rows in order, so results do not depend on the thread count
 *   findings.h       lists what limits the results, and what could not be checked */
#pragma once

#include "finding/finding.h"
#include "tensor/kld/summary.h"

/* `report` is called on the calling thread. `unit` names what is counted: "rows compared". */
typedef struct {
    void (*report)(void *data, const char *unit, guint done, guint total);
    void *data;
} RaKldProgress;

typedef struct {
    RaStatedLayout stated; /* by the user */
    const RaKldKernel *kernel;
    guint threads; /* 1 or more */
    bool skips_hashes;
    RaKldProgress progress; /* optional */
} RaKldOptions;

typedef struct {
    RaCapture *captures[RA_SIDES];
    RaWindowMatch *match;
    guint hashes_checked; /* these two count the files that have a SHA-256 in a manifest */
    guint hashes_skipped;
    RaKldSummary summary;
    GPtrArray *findings; /* RaFinding */
} RaKld;

/* `reference` and `candidate` are paths of files or folders. */
RaKld *ra_kld_compare(const char *reference, const char *candidate, const RaKldOptions *options,
                      GError **error) RA_MUST_CHECK;
void ra_kld_free(RaKld *kld);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaKld, ra_kld_free)
