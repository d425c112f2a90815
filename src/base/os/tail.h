/* The end of what another program printed, which as a rule says why it failed. */
#pragma once

#include "base/error.h"

/* Its last few kilobytes, as valid UTF-8, or "" if it cannot be read. The caller frees it. */
char *ra_tail_read(const char *path);

/* Its last line that is neither blank nor the "$ command" that we wrote, shortened; or NULL. */
char *ra_tail_last_line(const char *path);

/* Adds that line, if there is one, to an error that is set. Returns false. */
bool ra_tail_quote(const char *path, GError **error);
