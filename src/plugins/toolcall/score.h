/* Decides whether a model's tool calls are correct, by the rules of BFCL's checker for Python
 * functions. */
#pragma once

#include "plugins/toolcall/case.h"

/* `calls` is a list of {"name": TEXT, "arguments": TEXT} from ra_chat_read_reply(). If the calls
 * are wrong, `reason` is set to explain why. `reason` may be NULL. */
bool ra_calls_are_correct(const RaCase *item, const cJSON *calls, GError **reason) RA_MUST_CHECK;
