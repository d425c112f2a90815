/* The plan that run's operands and flags stand for. */
#pragma once

#include "plan/plan.h"

typedef struct {
    char **operands;
    char *base;
    char *head;
    char *policy;
    /* These replace the plan's keys of the same names. */
    char *tolerance;
    char *rounds;
    char *seed;
    char *timeout;
    char *time_limit;
} RaPlanFlags;

void ra_plan_flags_clear(RaPlanFlags *flags);

/* There must be either one operand, or a base and a head. */
RaPlan *ra_plan_from_flags(const RaPlanFlags *flags, GError **error) RA_MUST_CHECK;
