/* A plan that is launched on commits, each in its own copy. `run --revs` and `rerun` make one gate
 * from it, and `bisect` makes one for each step. */
#pragma once

#include "bundle/published_plan.h"
#include "cli/run/options.h"
#include "cli/run/progress.h"
#include "launch/builds/build.h"

typedef struct {
    RaRepository *repository;
    RaCommitRange range;
    cJSON *document; /* a gate, with the flags applied, whose sides have no folders yet */
    RaPlan *unbuilt; /* that plan without its "path", to check flags before a long build */
    RaBuilder builder;

    /* Private. */
    const RaPlanFlags *flags;
    char *launch_subfolder; /* of a copy */
    const char
        *checkout; /* whose scripts are copied: the user's working tree, or a rerun's folder */
    char *cache;
    RaProgress progress;
    bool has_noted_shared_files;
} RaRevisionPlan;

/* `range` is as in --revs. The options must outlive the result. */
RaRevisionPlan *ra_revision_plan_from_flags(const RaRunOptions *options, const char *range,
                                            GError **error) RA_MUST_CHECK;

/* The same for a bundle's plan, whose paths are relative to `folder`. Takes `document`. */
RaRevisionPlan *ra_revision_plan_from_bundle(const RaRunOptions *options,
                                             const RaPublishedRevisions *published, cJSON *document,
                                             const char *folder, GError **error) RA_MUST_CHECK;

void ra_revision_plan_free(RaRevisionPlan *revisions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaRevisionPlan, ra_revision_plan_free)

/* These three are about the two ends of the range. The last prints their builds, for --dry-run. */
bool ra_revision_plan_is_built(const RaRevisionPlan *revisions);
bool ra_revision_plan_build_ends(const RaRevisionPlan *revisions, GError **error) RA_MUST_CHECK;
bool ra_revision_plan_print(const RaRevisionPlan *revisions, GError **error) RA_MUST_CHECK;

/* The gate between two commits that have been built. `document` is that of `revisions`, or a
 * narrower form of it. */
RaPlan *ra_revision_plan_gate(RaRevisionPlan *revisions, const cJSON *document, const char *base,
                              const char *head, GError **error) RA_MUST_CHECK;

/* What a bundle needs to repeat that gate. It borrows its strings. */
RaPublishedRevisions ra_revision_plan_describe(const RaRevisionPlan *revisions, const char *base,
                                               const char *head);
