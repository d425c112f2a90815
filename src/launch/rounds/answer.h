/* Reads the results of one launch from a plugin's answer. */
#pragma once

#include "launch/study.h"

/* Reads the files that the answer names exactly as `gate` would, and adds the answer's own results.
 * *result keeps the rows, repeats, generated answers, status and failures of those files. An answer
 * with neither results nor generated answers is a failure. */
RaCallStatus ra_answer_read(const RaStudy *study, const RaTask *task, const cJSON *answer,
                            RaRun **result, GError **error) RA_MUST_CHECK;

/* Fails if two launches of one task report a different workload, model, unit or number of items or
 * answers. */
bool ra_answer_check_same_workload(const RaRun *first, const RaRun *later,
                                   GError **error) RA_MUST_CHECK;
