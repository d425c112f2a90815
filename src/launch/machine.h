/* Where a study runs. */
#pragma once

#include "base/json/json.h"

/* The "machine" section of a record. */
cJSON *ra_machine_describe(void);

/* The variables of `environment` that are known to change results, and those that `owners`, the
 * plan and a side's overrides, set themselves. It leaves out secrets. */
cJSON *ra_machine_variables(char **environment, const cJSON *const owners[2]);
