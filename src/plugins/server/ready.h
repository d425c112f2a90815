/* Whether a server is up, and is the right one. */
#pragma once

#include "plugins/server/children.h"
#include "plugins/server/server.h"

/* Waits until it is healthy, for as long as `process` lives if that was started. Then checks that
 * it serves `model`, and adds what it says of itself to its endpoint and, by section, to `context`.
 */
bool ra_server_await(RaServer *server, RaChild *process, const char *model, cJSON *context,
                     GError **error) RA_MUST_CHECK;
