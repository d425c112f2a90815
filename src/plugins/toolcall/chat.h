/* Builds requests for OpenAI's /chat/completions and parses its replies. */
#pragma once

#include "plugins/toolcall/case.h"

/* Returns the request body for a case, including the members of `common`. The caller frees it. */
char *ra_chat_request(const RaCase *item, const cJSON *common);

/* Adds the list "calls" to `entry`, each call with its "name" and its "arguments" as text. Also
 * adds "content" and "finish_reason" if the reply has them. Fails only if the server's reply is
 * invalid, never because the model's answer is wrong. */
bool ra_chat_read_reply(const char *body, cJSON *entry, GError **error) RA_MUST_CHECK;
