/* Finds the policy that a plan's runs are judged by. */
#pragma once

#include "plan/plan.h"

/* Writes flags such as --only into the plan's policy, so that the seal covers them and Slurm jobs
 * get them. policy/choices.h describes `choices`. */
bool ra_plan_choose(RaPlan *plan, const cJSON *choices, GError **error) RA_MUST_CHECK;

/* Returns the policy's text. A policy file is returned unchanged, so that its hash matches the one
 * in the records. Any other policy is frozen at the current time. *sha256 is the hash before that
 * freezing, so it stays the same when the run is resumed. The caller frees both strings. */
char *ra_plan_policy(const RaPlan *plan, char **sha256, GError **error) RA_MUST_CHECK;

#define RA_PLAN_POLICY_FILE "policy.json"

/* Removes what belongs to one machine: the cache, and Slurm's partition and flags. The policy
 * becomes the file RA_PLAN_POLICY_FILE beside the plan. */
void ra_plan_remove_local_settings(cJSON *document);
