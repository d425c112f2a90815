/* Parses a measurement's "server" setting, which describes either a server to start or one that is
 * already running. */
#pragma once

#include "plugins/tool.h"

typedef struct {
    const cJSON *settings;
    GPtrArray *command;   /* NULL if the server is already running */
    const char *health;   /* the URL path of the health check, or NULL */
    bool is_llama;        /* `command` starts llama-server */
    double start_seconds; /* start_timeout */
    double stop_seconds;  /* stop_timeout */
    RaEndpoint endpoint;
    GStringChunk *strings; /* owns the strings in `endpoint` */
} RaServer;

/* Fills in `server`. A server to be started gets a free port if `picks_port` is true, and otherwise
 * the text "{port}", for describing the command. */
bool ra_server_read(const RaRequest *request, bool picks_port, RaServer *server,
                    GError **error) RA_MUST_CHECK;

void ra_server_clear(RaServer *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaServer, ra_server_clear)

/* Adds the server's program and code files to the answer's inputs, with the prefix server_. */
bool ra_server_add_inputs(const RaServer *server, const char *model, cJSON *answer,
                          GError **error) RA_MUST_CHECK;
