/* Describes the machine and the environment variables that a study runs with. */
#pragma once

#include "base/json/json.h"

/* The "machine" section of a record, without the GPUs. */
cJSON *ra_machine_describe(void);

/* The variables of `environment` that a record stores: those known to affect results, and those
 * in the "env" of `plan` or `overrides`. Secrets are left out. */
cJSON *ra_machine_variables(char **environment, const cJSON *plan, const cJSON *overrides);
