/* Separates the results in a JSON object from the settings and from the summary fields, which only
 * describe a result. For example, pp_stddev is the spread of pp_tps, "passed" and "total" belong to
 * a score, and pp_tokens is a setting. */
#pragma once

#include "formats/member.h"

/* Gives each of `nodes`, which are cJSON nodes sorted by key, its role. Returns a new array of
 * RaMember. */
GArray *ra_members_classify(const GPtrArray *nodes, const RaObjectPlace *place);

/* Whether `key` names a spread, an interval, a sample count or a similar statistic. */
bool ra_member_is_summary_field(const char *key);

/* Whether a result under `key` must be declared so that it is not read as a setting or a summary
 * field. */
bool ra_member_needs_declaring(const char *key);
