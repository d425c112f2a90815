/* From a plugin's answer to the results of one launch. */
#pragma once

#include "launch/process/plugin_call.h"
#include "plan/plan.h"
#include "record/run.h"

/* Reads the answer's own record and the files that it names into *result, in which each quantity
 * has one launch and is in no row. Results that are missing or not finite are a failure. */
RaReply ra_answer_read(const RaPlan *plan, const cJSON *answer, RaRun **result,
                       GError **error) RA_MUST_CHECK;

/* Fails if two launches of a task say that they measured different things. */
bool ra_launches_check_alike(const RaRun *first, const RaRun *later, GError **error) RA_MUST_CHECK;
