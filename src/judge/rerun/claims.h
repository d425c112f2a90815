/* Finds the conclusions of a published study, and checks each against the rerun. */
#pragma once

#include "judge/rerun/reproduction.h"

/* A new array of RaClaim. `groups` has the audited RaRunGroup of the input's runs. */
GArray *ra_check_claims(const RaRerunInput *input, const GArray *groups);
