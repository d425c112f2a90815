/* Parses, recognises and prints the dates and times in records and policies. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A point in time, in microseconds since 1970. A time written without a time zone could be in any
 * zone, so it is stored as a range. Otherwise `earliest` equals `latest`. */
typedef struct {
    gint64 earliest;
    gint64 latest;
} RaInstant;

/* Parses an ISO 8601 date and time. Returns false for any other text, and for NULL. */
bool ra_instant_parse(const char *text, RaInstant *instant);

/* Whether `text` looks like a date in any common format, with or without a time. The date may be
 * ambiguous, as 03/05/2026 is. */
bool ra_instant_is_date(const char *text);

/* The current UTC time in ISO 8601, to the second. The caller frees it. */
char *ra_instant_now(void);
