/* Sends cases to a server, one at a time. */
#pragma once

#include "plugins/plugin.h"
#include "plugins/toolcall/case.h"

typedef struct {
    RaEndpoint endpoint;
    cJSON *common;          /* the members that every request body has */
    double timeout;         /* for one request, in seconds */
    guint unanswered_count; /* consecutive cases that got no reply, or only a busy status */
} RaSession;

/* Initialises the session from the settings. Sends no request. */
bool ra_session_open(const RaRequest *request, RaSession *session, GError **error) RA_MUST_CHECK;

void ra_session_clear(RaSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaSession, ra_session_clear)

/* Sends a case and adds the reply to `entry`, as ra_chat_read_reply() does. A failure is a request
 * error, not a wrong answer. */
bool ra_session_send(RaSession *session, const RaCase *item, cJSON *entry,
                     GError **error) RA_MUST_CHECK;
