/* A measurement's "server" setting: one to start, or one that is running. */
#pragma once

#include "plugins/tool.h"

typedef struct {
    const cJSON *settings;
    GPtrArray *command; /* NULL for one that is running */
    const char *health; /* the path that says when it is ready, or NULL */
    bool is_llama;      /* `command` is llama-server's */
    double start_seconds;
    double stop_seconds;
    RaEndpoint endpoint;
    GStringChunk *strings; /* owns the endpoint's */
} RaServer;

/* One to start will listen on a port that is free now, or with `is_real` false on "{port}". */
bool ra_server_read(const RaRequest *request, bool is_real, RaServer *server,
                    GError **error) RA_MUST_CHECK;

void ra_server_clear(RaServer *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaServer, ra_server_clear)

/* Adds its code to the inputs of a client's description, under names that start with server_. */
bool ra_server_name_inputs(const RaServer *server, const char *model, cJSON *answer,
                           GError **error) RA_MUST_CHECK;
