/* Calls the client: the plugin that the plan names for a measurement with a server. The runner
 * starts the server plugin, which forwards each request to the client. */
#pragma once

#include "plugins/plugin.h"
#include "plugins/server/children.h"

/* Returns the path of the client's executable, or NULL if the request has none. */
const char *ra_client_path(const RaRequest *request);

bool ra_client_has_action(const RaRequest *request, const char *action);

/* Forwards the request with `endpoint` in place of the "server" setting, and copies the client's
 * answer into `answer`. If `server` exits first, this fails at once, and the caller must stop the
 * client with ra_children_stop(). */
bool ra_client_call(const RaRequest *request, const RaEndpoint *endpoint, RaChild *server,
                    cJSON *answer, GError **error) RA_MUST_CHECK;
