/* Divides a file that holds several systems among them. */
#pragma once

#include "readers/systems/roster.h"

/* Adds to each system a part with its own rows, context and failures. The items move there, and so
 * are gone from `part`. The file's notes move to `notes`, with one on what belongs to no system. */
bool ra_split_part(const RaRoster *roster, const RaPart *part, RaRun *notes,
                   GError **error) RA_MUST_CHECK;
