/* Builds the plan for `reproaudit run` from a plan file or from --base and --head, and applies the
 * flags that override it. */
#pragma once

#include "cli/inputs.h"
#include "plan/plan.h"

typedef struct {
    RaInputs inputs; /* the plan, if any, and the flags of every command that reads runs */
    char *base;
    char *head;
    /* Each of these replaces the plan's key of the same name, unless it is NULL. */
    char *policy;
    char *tolerance;
    char *rounds;
    char *seed;
    char *timeout;
    char *time_limit;
} RaPlanFlags;

void ra_plan_flags_clear(RaPlanFlags *flags);

/* `flags` must have either one operand, or a base and a head. */
RaPlan *ra_plan_from_flags(const RaPlanFlags *flags, GError **error) RA_MUST_CHECK;
