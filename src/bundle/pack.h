/* Makes a bundle from a verdict or a comparison, and writes it to a folder. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/privacy.h"

/* `verdict` is the result of judging `input`. If `privacy` is NULL, nothing is hidden. Fails if
 * hiding would break the policy's seal or change the verdict. */
RaBundle *ra_bundle_pack(const RaJudgeInput *input, const RaVerdict *verdict, RaPrivacy *privacy,
                         GError **error) RA_MUST_CHECK;

/* The same for the result of comparing `input`. `by` is the field that named the systems, or NULL.
 */
RaBundle *ra_bundle_pack_comparison(const RaCompareInput *input, const RaComparison *comparison,
                                    const char *by, RaPrivacy *privacy,
                                    GError **error) RA_MUST_CHECK;

/* Writes the files into `folder`, which is created if needed and may contain other files.
 * Nothing is overwritten. After a failure, the files written so far are removed. */
bool ra_bundle_write(const RaBundle *bundle, const char *folder, GError **error) RA_MUST_CHECK;
