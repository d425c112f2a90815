/* Checks the policy against the seals that the runs record. */
#pragma once

#include "judge/core/verdict.h"

/* Sets `policy_state`, and reports a policy that was edited or is not the runs' own. A policy with
 * the same terms that was frozen at another time counts as their own. */
void ra_check_seals(RaVerdict *verdict);
