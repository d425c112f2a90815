/* Stops launching the measurements of a gate whose quantities have all passed at a look. */
#pragma once

#include "launch/study.h"

/* `unsettled` has the base names of the quantities that have not passed. */
bool ra_settle_measurements(RaStudy *study, const GPtrArray *unsettled,
                            GError **error) RA_MUST_CHECK;
