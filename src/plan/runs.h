/* Reads the runs of a plan ("audit" or "gate"), each with its models and environment. */
#pragma once

#include "plan/plan.h"

/* The top-level keys that a gate's "base" and "head" may override. NULL ends the list. */
extern const char *const ra_plan_overridable_keys[];

/* Fills in `plan->runs` and `plan->is_gate`. */
bool ra_plan_read_runs(RaPlan *plan, GError **error) RA_MUST_CHECK;
