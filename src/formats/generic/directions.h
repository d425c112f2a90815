/* Reads the directions that a JSON object states for its results, as in "lower_is_better": true,
 * "score_direction": "minimize" or "higher_is_better": {"accuracy": true, "loss": false}. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* Whether this member of an object states a direction. It is then context, and not a result. */
bool ra_directions_is_statement(const cJSON *member);

/* Gives the directions that `nodes`, the members of one object, state to the quantities that were
 * read from that object: those of the run from `first_quantity` on. `depth` is the length of the
 * object's path. A quantity that already has a stated direction keeps it. */
void ra_directions_apply(RaRun *run, const GPtrArray *nodes, guint first_quantity, guint depth);
