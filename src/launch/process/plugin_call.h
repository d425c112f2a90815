/* Sends one request to a plugin and reads its answer. docs/plugins.md describes the protocol. */
#pragma once

#include "base/json/json.h"
#include "launch/process/process.h"

#define RA_LOG_NAME "log.txt"

typedef struct {
    const char *plugin; /* the path of the executable */
    const char *action;
    const cJSON *request; /* the other members of the request, or NULL */
    const char *folder;   /* gets the request, the answer and the log; NULL for a temporary one */
    RaProcess process;    /* its command and its three files are filled in by the call */
} RaPluginCall;

typedef enum {
    RA_CALL_OK,
    RA_CALL_FAILED,    /* the measurement failed or timed out */
    RA_CALL_RETRYABLE, /* the plugin asked for a retry */
    RA_CALL_CRASHED,   /* the plugin crashed or gave an unreadable answer; this is retried too */
    RA_CALL_ABORTED,   /* the runner was interrupted, or could not write the files */
} RaCallStatus;

bool ra_call_may_be_retried(RaCallStatus status);

/* Sets *answer to a JSON object on RA_CALL_OK, and sets *error otherwise. */
RaCallStatus ra_call_plugin(const RaSupervisor *supervisor, const RaPluginCall *call,
                            cJSON **answer, GError **error) RA_MUST_CHECK;

/* Returns the plugin's answer to "capabilities". Fails if it uses another protocol version. */
cJSON *ra_ask_capabilities(const RaSupervisor *supervisor, const char *plugin, RaProcess process,
                           GError **error) RA_MUST_CHECK;
