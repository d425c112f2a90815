/* What the flags that choose input mean for the commands that write records and judge nothing. */
#pragma once

#include "cli/inputs.h"

/* Reads all the paths as one run. It lacks the quantities that the flags or the policy leave out,
 * states the directions that they give, and has the label as its id. `policy_path` may be NULL. */
RaRun *ra_import_chosen(const RaCommand *command, RaInputs *inputs, const char *policy_path,
                        GError **error) RA_MUST_CHECK;

/* Applies the choice of quantities and directions to each RaRun. A glob must match in some run. */
bool ra_apply_choices(const RaInputs *inputs, const RaPolicy *policy, const GPtrArray *runs,
                      GError **error) RA_MUST_CHECK;
