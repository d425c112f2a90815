/* What the members of a JSON object say about each other. `members` is an array of RaMember. */
#pragma once

#include "formats/member.h"

/* Sets `unit` from "unit": "ms", "latency_unit": "ms" or "units": {"latency": "ms"} in `nodes`. */
void ra_siblings_attach_units(GArray *members, const GPtrArray *nodes);

/* Sets `is_sweep` and `is_failed_task`. */
void ra_siblings_mark(GArray *members);
