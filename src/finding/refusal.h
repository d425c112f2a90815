#pragma once

#include "base/error.h"
#include "finding/finding.h"

/* Sets an error whose text is the finding's message and advice, and returns false. It is for code
 * that writes no sentences of its own. */
bool ra_refuse(GError **error, RaFindingCode code, const RaArg *args);
