/* Puts cases to an endpoint, one at a time. */
#pragma once

#include "plugins/plugin.h"
#include "plugins/toolcall/case.h"

typedef struct {
    RaEndpoint endpoint;
    cJSON *common;       /* the members that every request has */
    double timeout;      /* for one request, in seconds */
    guint silent_streak; /* requests in a row to which no reply came, or only a busy one */
} RaSession;

/* Reads the settings. It sends nothing. */
bool ra_session_open(const RaRequest *request, RaSession *session, GError **error) RA_MUST_CHECK;

void ra_session_clear(RaSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaSession, ra_session_clear)

/* Adds the reply to `entry`, as ra_chat_read_reply() does. A failure is a request error. */
bool ra_session_ask(RaSession *session, const RaCase *item, cJSON *entry,
                    GError **error) RA_MUST_CHECK;
