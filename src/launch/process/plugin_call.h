/* The runner's side of the plugin protocol: finding a plugin, and asking it one thing. */
#pragma once

#include "base/json/json.h"
#include "launch/process/process.h"

#define RA_LOG_NAME "log.txt"

/* Every plugin beside this program or in `path`, as a tree from its name to its file. */
GTree *ra_plugins_find(const char *path);

/* Whether `plugin` is a file beside this program. */
bool ra_plugin_is_shipped(const char *plugin);

typedef struct {
    const char *plugin;
    const char *action;
    const cJSON *request; /* the rest of it, or NULL */
    const char *folder;   /* for the request, the answer and the log; NULL for a temporary one */
    RaProcess process;    /* of which the command and the streams are left out */
} RaPluginCall;

typedef enum {
    RA_REPLY_GIVEN,
    RA_REPLY_FAILED,
    RA_REPLY_SHAKY,   /* a failure that another try may not have */
    RA_REPLY_ABORTED, /* as RA_ENDING_ABORTED */
} RaReply;

/* Sets *answer to an object if one is given, and *error otherwise. */
RaReply ra_exchange(const RaSupervisor *supervisor, const RaPluginCall *exchange, cJSON **answer,
                    GError **error) RA_MUST_CHECK;

/* A plugin's capabilities, which are checked to be those of one that we can use. */
cJSON *ra_exchange_capabilities(const RaSupervisor *supervisor, const char *plugin,
                                RaProcess process, GError **error) RA_MUST_CHECK;
