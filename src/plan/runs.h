/* Reads the runs of a plan ("audit", "gate" or "compare"), each with its models and environment. */
#pragma once

#include "plan/plan.h"

/* The top-level keys that a base, a head or an arm may override. NULL ends the list. */
extern const char *const ra_plan_overridable_keys[];

/* Fills in `plan->kind`, `plan->runs` and `plan->compare`. */
bool ra_plan_read_runs(RaPlan *plan, GError **error) RA_MUST_CHECK;
