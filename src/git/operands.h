/* Operands of the form REV:PATH. Each is checked out into a temporary folder, so that the readers
 * need to know only files. */
#pragma once

#include "base/error.h"

/* If *path is REV:PATH and no file has that name, replaces it with the path of a temporary copy. */
bool ra_operand_check_out(char **path, GError **error) RA_MUST_CHECK;

/* Turns the paths of those copies in a message back into REV:PATH. */
void ra_operands_restore_names(GString *message);

/* Removes the copies. */
void ra_operands_remove(void);
