/* Lists what limits the accuracy of a comparison of logits, and what could not be checked. */
#pragma once

#include "finding/finding.h"
#include "tensor/kld/summary.h"

/* Returns an array that owns its RaFinding. `hashes_skipped` is a number of files. */
GPtrArray *ra_kld_findings(const RaWindowMatch *match, const RaKldSummary *summary,
                           guint hashes_skipped);
