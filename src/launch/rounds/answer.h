/* Reads the results of one launch from a plugin's answer. */
#pragma once

#include "launch/process/plugin_call.h"
#include "plan/plan.h"
#include "record/run.h"

/* Reads the results in the answer and in the files that it names. In *result, each quantity has one
 * launch and no table row. An answer with no results, or with a non-finite result, is a failure. */
RaCallStatus ra_answer_read(const RaPlan *plan, const cJSON *answer, RaRun **result,
                            GError **error) RA_MUST_CHECK;

/* Fails if two launches of one task report a different workload or model. */
bool ra_answer_check_same_workload(const RaRun *first, const RaRun *later,
                                   GError **error) RA_MUST_CHECK;
