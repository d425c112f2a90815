/* From a verdict to a bundle, and from that to a folder. */
#pragma once

#include "bundle/bundle.h"
#include "bundle/privacy.h"

/* `verdict` is the answer to `question`. With `privacy` NULL, nothing is hidden. Fails if hiding
 * would break the policy's seal or change the verdict. */
RaBundle *ra_bundle_pack(const RaJudgeInput *question, const RaVerdict *verdict, RaPrivacy *privacy,
                         GError **error) RA_MUST_CHECK;

/* Writes the files into `folder`, which is made if need be and may hold other things. It
 * overwrites nothing, and after a failure it leaves none of the files that it wrote. */
bool ra_bundle_write(const RaBundle *bundle, const char *folder, GError **error) RA_MUST_CHECK;
