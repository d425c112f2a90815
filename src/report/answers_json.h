#pragma once

#include "base/json/json.h"
#include "judge/core/verdict.h"

/* The verdict's "outputs". It must have compared some answers. */
cJSON *ra_answers_json(const RaVerdict *verdict);
