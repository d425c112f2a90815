/* A study's fingerprint is an object with the hash of everything that must not change during the
 * study: the plan, the policy, the recorded variables and the inputs. The journal's header stores
 * it under "sha256". */
#pragma once

#include "launch/study.h"

/* Computes the fingerprint, and adds the hashes of the inputs to each task's request. Fails if the
 * journal already has a different fingerprint. The caller frees the result. */
cJSON *ra_study_fingerprint(RaStudy *study, GError **error) RA_MUST_CHECK;
