/* Lists the files that a reader needs to repeat a study. */
#pragma once

#include "launch/study.h"

/* The list for inputs.json. `plan` is the study's, as it will be published. With `hides_names`, a
 * script that shows a user or a host is left out, as one with a secret always is. `warnings` gets a
 * new text for each file that the reader will lack. */
cJSON *ra_list_inputs(const RaStudy *study, cJSON *plan, bool hides_names, GPtrArray *warnings);
