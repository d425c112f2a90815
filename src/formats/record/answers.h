/* A record's "generated_answers": a list with an object for each answer. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

#define RA_ANSWERS_KEY "generated_answers"

bool ra_record_read_answers(const cJSON *list, RaRun *run, GError **error) RA_MUST_CHECK;

cJSON *ra_record_write_answers(const RaRun *run);
