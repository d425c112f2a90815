/* Finds the two arms that each delta or ratio compares. */
#pragma once

#include "judge/core/verdict.h"

/* Uses the arms that the record states, and otherwise guesses them from the names. The reference
 * arm is the one that the policy or the record names, or else the one that fits the values. An
 * ignored quantity can be an arm too. */
void ra_find_arms(RaVerdict *verdict);
