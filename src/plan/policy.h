/* Finds the policy that a plan's runs are judged by. */
#pragma once

#include "plan/plan.h"

/* Returns the policy's text. A policy file is returned unchanged, so that its hash matches the one
 * in the records. Any other policy is frozen at the current time. *sha256 is the hash before that
 * freezing, so it stays the same when the run is resumed. The caller frees both strings. */
char *ra_plan_policy(const RaPlan *plan, char **sha256, GError **error) RA_MUST_CHECK;
