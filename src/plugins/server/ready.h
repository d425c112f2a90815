/* Waits for a server to become ready, and checks that it serves the right model. */
#pragma once

#include "plugins/server/children.h"
#include "plugins/server/server.h"

/* Waits until the server is healthy, and fails early if `process` exits. Then checks that the
 * server serves `model`. Sets the endpoint's engine, and adds what the server reports about itself
 * to the sections of `context`. */
bool ra_server_wait_ready(RaServer *server, RaChild *process, const char *model, cJSON *context,
                          GError **error) RA_MUST_CHECK;
