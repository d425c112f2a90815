/* What the files that read a plan share. */
#pragma once

#include "base/json/members.h"
#include "plan/plan.h"

/* The keys of a plan that a side of a gate may also have, ended by NULL. */
extern const char *const ra_plan_side_keys[];

/* Names become parts of the names of quantities and folders. */
bool ra_plan_check_name(const char *name, GError **error) RA_MUST_CHECK;

/* An object with one or more members, whose keys are such names. */
bool ra_plan_check_named(const cJSON *object, const char *what, GError **error) RA_MUST_CHECK;

bool ra_plan_read_sides(RaPlan *plan, GError **error) RA_MUST_CHECK;

/* These come after the sides. */
bool ra_plan_check_arm(const RaPlan *plan, const char *arm, GError **error) RA_MUST_CHECK;
bool ra_plan_read_measurements(RaPlan *plan, GError **error) RA_MUST_CHECK;
