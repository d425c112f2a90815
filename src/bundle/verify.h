/* Checks a published bundle against its own records. */
#pragma once

#include "base/error.h"

typedef struct {
    GPtrArray *mismatches; /* lines that each name a file; none if the bundle holds */
    GPtrArray *notes;      /* what was allowed for, and what was not checked */
    const char *decision;  /* that the records give; NULL if they could not be judged */
    guint file_count;
} RaVerification;

/* Fails only if `folder` holds no bundle that this version can check. A file that is missing or
 * broken is a mismatch. */
RaVerification *ra_bundle_verify(const char *folder, GError **error) RA_MUST_CHECK;

void ra_verification_free(RaVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaVerification, ra_verification_free)
