/* Whether a model's calls are right, by the rules of BFCL's checker for Python functions. */
#pragma once

#include "plugins/toolcall/case.h"

/* `calls` is a list of {"name": TEXT, "arguments": TEXT}, as ra_chat_read_reply() gives it. If they
 * are wrong, `fault`, which may be NULL, says why. */
bool ra_score(const RaCase *item, const cJSON *calls, GError **fault) RA_MUST_CHECK;
