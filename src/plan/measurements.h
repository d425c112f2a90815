/* Reads the "measurements" of a plan. */
#pragma once

#include "plan/plan.h"

/* Fills in `plan->measurements` and `plan->retries`. The plan's runs must have been read. */
bool ra_plan_read_measurements(RaPlan *plan, GError **error) RA_MUST_CHECK;
