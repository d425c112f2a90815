/* Commands and their endings, in words. */
#pragma once

#include "base/error.h"

/* The words, ended by NULL, as a line that a POSIX shell would split the same way. The caller frees
 * it. */
char *ra_command_line(const char *const *words);

/* Fails with "it exited with 3" or the like, unless the status from waitpid() is a success. */
bool ra_command_check_status(int status, GError **error) RA_MUST_CHECK;
