/* Every failure is a GError whose message reads "file: place: cause". Each layer adds what it
 * knows with ra_fail_at(), and only cli/ prints the result. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RA_MUST_CHECK G_GNUC_WARN_UNUSED_RESULT

/* Sets *error and returns false, so that a failure is one `return` statement. */
bool ra_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts the place in front of an error that is already set, and returns false. */
bool ra_fail_at(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
