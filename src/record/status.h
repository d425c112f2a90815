/* What a status such as "ok", "CUDA error" or "degraded" says about a measurement. */
#pragma once

#include <stdbool.h>

typedef enum { RA_STATUS_UNKNOWN, RA_STATUS_SUCCESS, RA_STATUS_FAILURE } RaStatus;

RaStatus ra_status_of(const char *text);

/* Whether `key` is "status" or "state", or ends in one of those words. */
bool ra_status_is_key(const char *key);
