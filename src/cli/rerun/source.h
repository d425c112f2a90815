/* The bundle that a rerun starts from, and the reader's files for it. */
#pragma once

#include "bundle/plan/workspace.h"
#include "bundle/verify/verify.h"

typedef struct {
    RaVerification *verification; /* has the bundle */
    RaPublishedPlan *published;
    GArray *located; /* RaLocated */
    RaWorkspace *workspace;
} RaRerunSource;

void ra_rerun_source_clear(RaRerunSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaRerunSource, ra_rerun_source_clear)

/* Verifies the bundle, and looks for its inputs. It launches nothing, and writes nothing. */
bool ra_rerun_source_open(RaRerunSource *source, const RaSearch *search, const char *output,
                          GError **error) RA_MUST_CHECK;

/* Writes the workspace into the output folder, which must be new, empty, or that of an earlier
 * rerun of the same bundle. */
bool ra_rerun_source_unpack(const RaRerunSource *source, const char *output,
                            GError **error) RA_MUST_CHECK;
