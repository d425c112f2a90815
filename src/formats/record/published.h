/* Adds fields to a record that reproaudit does not need, but that scripts written for published
 * records look for. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* `record` is the JSON form of `run`, and still reads back as the same run afterwards.
 *   {"score": 0.9}  gains "passed": 27 and "total": 30.
 *   {"pp_tps": 950} gains "pp_tokens": 512 and "pp_stddev": 4.1, if pp_tokens is a setting. */
void ra_record_add_summary_fields(cJSON *record, const RaRun *run);
