/* Writes a command's output to a file or to standard output. */
#pragma once

#include "base/error.h"

/* Writes `text` to `path`, or to standard output for "-". A regular file is replaced atomically
 * and keeps its permissions, so a failure leaves the old file intact. Links are followed. A
 * device or pipe is written to, never replaced. */
bool ra_output_write(const char *path, const GString *text, GError **error) RA_MUST_CHECK;

/* Whether two paths refer to the same existing regular file. */
bool ra_output_same_file(const char *left, const char *right);
