/* The policy under which a plan is launched. */
#pragma once

#include "plan/plan.h"

/* The policy's text. A file is taken as it is, so that it fits the records later on. Any other
 * policy is frozen now, and *identity is a hash that leaves that time out. The caller frees both.
 */
char *ra_plan_policy(const RaPlan *plan, char **identity, GError **error) RA_MUST_CHECK;
