/* Code shared by the readers for BFCL's score files and result files. */
#pragma once

#include "base/json/json.h"

/* Whether this is what BFCL saves in place of an answer when the request failed. */
bool ra_bfcl_is_request_error(const cJSON *result);
