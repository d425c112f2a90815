/* Prepares a study's plan for a bundle: it must work in another folder, and show nothing private.
 */
#pragma once

#include "bundle/privacy.h"
#include "bundle/published_plan.h"
#include "launch/study.h"

/* The study must have begun. `revisions` may be NULL. With `privacy` NULL, only the study's secrets
 * are hidden. */
RaPublishedPlan *ra_publish_plan(const RaStudy *study, const RaPublishedRevisions *revisions,
                                 RaPrivacy *privacy, GError **error) RA_MUST_CHECK;
