/* Requests to an OpenAI-compatible server. The only user of libcurl. */
#pragma once

#include "base/json/json.h"

typedef struct {
    long status;        /* 0 if no whole reply came */
    double retry_after; /* the seconds that the server asks us to wait, or 0 */
    char *body;         /* valid UTF-8, or NULL */
} RaHttpReply;

void ra_http_reply_clear(RaHttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaHttpReply, ra_http_reply_clear)

typedef struct {
    const char *base; /* the URL is `base` and then `path` */
    const char *path;
    const char *key_env;        /* the variable that holds a bearer token, or NULL */
    const char *json;           /* to POST, or NULL to GET */
    double timeout;             /* in seconds, for all of it */
    bool (*is_cancelled)(void); /* or NULL */
} RaHttpRequest;

/* Fails unless the status is 200, with the server's own words. Redirects are not followed, and
 * loopback is never reached through a proxy. Each request has a connection of its own. */
bool ra_http_send(const RaHttpRequest *request, RaHttpReply *reply, GError **error) RA_MUST_CHECK;

/* Fails unless the variable holds something that can go into a header. */
bool ra_http_check_key(const char *key_env, GError **error) RA_MUST_CHECK;

/* The host of `url` if that is this machine's loopback, or else NULL. The caller frees it. */
char *ra_http_loopback_host(const char *url);
