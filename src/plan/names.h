/* Checks the names that a plan gives to models, arms, measurements and plugins. */
#pragma once

#include "plan/plan.h"

/* Names become parts of quantity names and folder names, so only a few characters are allowed. */
bool ra_plan_check_name(const char *name, GError **error) RA_MUST_CHECK;

/* Checks that `object` is a non-empty object whose keys are valid names. `expected` describes the
 * object in the error. */
bool ra_plan_check_member_names(const cJSON *object, const char *expected,
                                GError **error) RA_MUST_CHECK;

/* Checks that some model has this arm. The plan's runs must have been read. */
bool ra_plan_check_arm_exists(const RaPlan *plan, const char *arm, GError **error) RA_MUST_CHECK;
