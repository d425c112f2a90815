/* What the flags that choose input mean for import, which has one run and judges nothing. */
#pragma once

#include "cli/inputs.h"

/* Reads all the paths as one run. It lacks the quantities that the flags or the policy leave out,
 * states the directions that they give, and has the label as its id. `policy_path` may be NULL. */
RaRun *ra_import_chosen(const RaCommand *command, RaInputs *inputs, const char *policy_path,
                        GError **error) RA_MUST_CHECK;
