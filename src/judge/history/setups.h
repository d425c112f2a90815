/* Sorts the runs of a timeline into setups. */
#pragma once

#include "judge/history/timeline.h"

/* Fills `setups` and `setup_keys`, and sets each run's `setup` and `position`. */
void ra_find_setups(RaTimeline *timeline, const RaPolicy *policy);

/* The setup's value for this key, or NULL. */
const char *ra_setup_value(const RaSetup *setup, const char *key);

void ra_setup_free(RaSetup *setup);
