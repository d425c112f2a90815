/* Expands the "arms", the "grid" and the model's arms of a plan that compares into one list. */
#pragma once

#include "plan/plan.h"

/* An object with a member for each combination, in the form of a gate's base or head. The caller
 * frees it. */
cJSON *ra_plan_expand_arms(const cJSON *document, GError **error) RA_MUST_CHECK;
