#pragma once

#include "base/error.h"

/* Writes `text` to `path`, or to standard output for "-". A regular file is replaced atomically
 * and keeps its permissions, so a failure leaves the old one whole. Links are followed, and a
 * device or pipe is written to, never replaced. */
bool ra_output_write(const char *path, const GString *text, GError **error) RA_MUST_CHECK;

/* Whether two paths lead to one existing regular file. */
bool ra_output_same_file(const char *left, const char *right);
