/* Error reporting. Every failure is a GError whose message reads "file: place: cause". The function
 * that fails gives the cause, its callers add the place and the file, and only cli/ prints it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RA_MUST_CHECK G_GNUC_WARN_UNUSED_RESULT

#define RA_ERROR (ra_error_quark())
GQuark ra_error_quark(void);

/* Callers distinguish errors with g_error_matches() and these codes, never by the message. */
typedef enum {
    RA_ERROR_FAILED,
    RA_ERROR_NO_RESULTS, /* the file is valid, but contains no results */
} RaErrorCode;

/* Sets *error and returns false, so that a failure is one `return` statement. */
bool ra_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Like ra_fail(), with a code other than RA_ERROR_FAILED. */
bool ra_fail_with(GError **error, RaErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Prefixes an error that is already set with "place: ", and returns false. */
bool ra_fail_at(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
