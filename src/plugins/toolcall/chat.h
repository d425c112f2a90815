/* The bodies of OpenAI's /chat/completions. */
#pragma once

#include "plugins/toolcall/case.h"

/* The request for a case, with the members of `common`. The caller frees it. */
char *ra_chat_request(const RaCase *item, const cJSON *common);

/* Adds "calls" to `entry`, each with its "name" and its "arguments" as text, and where there are
 * any, "content" and "finish_reason". Fails on a fault of the server, never on one of the model. */
bool ra_chat_read_reply(const char *body, cJSON *entry, GError **error) RA_MUST_CHECK;
