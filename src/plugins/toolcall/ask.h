/* Sends cases to a server, one at a time. */
#pragma once

#include "plugins/server/session.h"
#include "plugins/toolcall/case.h"

extern const RaClient ra_toolcall_client;

/* Sends a case and adds the reply to `entry`, as ra_chat_read_reply() does. A failure is a request
 * error, not a wrong answer. */
bool ra_case_ask(RaSession *session, const RaCase *item, cJSON *entry,
                 GError **error) RA_MUST_CHECK;
