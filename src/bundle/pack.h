/* Makes a bundle from a verdict or a comparison, and writes it to a folder. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/privacy.h"
#include "bundle/published_plan.h"

typedef struct {
    RaPrivacy *privacy;          /* NULL hides nothing */
    const RaPublishedPlan *plan; /* that launched the runs, or NULL */
} RaPacking;

/* `verdict` is the result of judging `input`. Fails if hiding would break the policy's seal or
 * change the verdict. */
RaBundle *ra_bundle_pack(const RaJudgeInput *input, const RaVerdict *verdict, RaPacking packing,
                         GError **error) RA_MUST_CHECK;

/* The same for the result of comparing `input`. `by` is the field that named the systems, or NULL.
 */
RaBundle *ra_bundle_pack_comparison(const RaCompareInput *input, const RaComparison *comparison,
                                    const char *by, RaPacking packing,
                                    GError **error) RA_MUST_CHECK;

/* Writes the files into `folder`, which is created if needed and may contain other files.
 * Nothing is overwritten. After a failure, the files written so far are removed. */
bool ra_bundle_write(const RaBundle *bundle, const char *folder, GError **error) RA_MUST_CHECK;
