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

/* Parses an ISO 8601 date, with or without a time, as seconds since 1970. No zone means UTC.
 * Returns false for any other text, and for NULL. */
bool ra_date_parse(const char *text, gint64 *seconds);

/* Returned by value, so that ra_date_text(time).text needs no freeing within an expression. */
typedef struct {
    char text[32];
} RaDateText;

/* A time from ra_date_parse() as "2026-03-28T07:54:09Z", and as "2026-03-28". */
RaDateText ra_date_text(gint64 seconds);
RaDateText ra_day_text(gint64 seconds);

/* The current UTC time in ISO 8601, to the second. The caller frees it. */
char *ra_instant_now(void);
