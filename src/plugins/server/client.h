/* The plugin that the plan names, for which the server plugin stands in. */
#pragma once

#include "plugins/plugin.h"
#include "plugins/server/children.h"

/* Its file, or NULL if the request names none. */
const char *ra_client_path(const RaRequest *request);

bool ra_client_has_action(const RaRequest *request, const char *action);

/* Passes the request on, with `endpoint` in place of the "server" setting, and fills in `answer`
 * with the client's. Gives up if `server` ends, and leaves the client to ra_children_stop(). */
bool ra_client_ask(const RaRequest *request, const RaEndpoint *endpoint, RaChild *server,
                   cJSON *answer, GError **error) RA_MUST_CHECK;
