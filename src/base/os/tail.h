/* Reads the end of another program's log file, which usually explains why the program failed. */
#pragma once

#include "base/error.h"

/* The last 4 KiB of the file as valid UTF-8, or "" if it cannot be read. The caller frees it. */
char *ra_tail_read(const char *path);

/* The last non-blank line of the file, shortened. NULL if there is none, or if it is the
 * "$ command" line that reproaudit logs before it starts a program. The caller frees it. */
char *ra_tail_last_line(const char *path);

/* Appends ra_tail_last_line(), unless it is NULL, to an error that is set. Returns false. */
bool ra_tail_append_to_error(const char *path, GError **error);
