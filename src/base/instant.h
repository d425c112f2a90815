/* Points in time, as records and policies write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Microseconds since 1970. A time written without a zone could be in any zone, so it is a range. */
typedef struct {
    gint64 earliest;
    gint64 latest;
} RaInstant;

/* Reads an ISO 8601 date and time. NULL is not one. */
bool ra_instant_parse(const char *text, RaInstant *instant);

/* Whether `text` is a date in any common spelling, with or without a time. Which day it means may
 * be unknowable, as in 03/05/2026. */
bool ra_instant_is_date(const char *text);

/* The time now, in UTC to the second. The caller frees it. */
char *ra_instant_now(void);
