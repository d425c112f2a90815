/* The folder in which a published plan runs. It has the bundle's scripts, and a link to the
 * reader's copy of each other input. The bundle chooses the names, so nothing is written outside
 * the folder, or through a link. */
#pragma once

#include "bundle/plan/locate.h"

typedef struct {
    char *folder;          /* absolute */
    const GArray *located; /* RaLocated */
    GPtrArray *places; /* for each of those, its path relative to `folder`; or NULL to use it where
                          it is */
    cJSON *plan;       /* with the reader's paths and values */
    char *build;       /* the build command likewise, or NULL */
    GPtrArray *placeholders; /* those that --map has yet to fill in; it borrows them */
} RaWorkspace;

/* Writes nothing. `output` is the output folder. The other arguments must outlive the result. */
RaWorkspace *ra_workspace_new(const RaPublishedPlan *published, const GArray *located,
                              const RaSearch *search, const char *output);
void ra_workspace_free(RaWorkspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaWorkspace, ra_workspace_free)

/* Creates the folder, with `policy` as its policy.json. Fails if a run would start outside it. */
bool ra_workspace_write(const RaWorkspace *workspace, const GString *policy,
                        GError **error) RA_MUST_CHECK;
