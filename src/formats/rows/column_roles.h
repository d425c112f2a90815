/* Decides the role of each column of a free-form table, from its name and all its cells. */
#pragma once

#include "formats/rows/columns.h"

/* `records` is an array of RaLocatedValue, and must outlive the result. `keys` are the columns that
 * the user named with --key, or NULL. */
RaColumnRoles *ra_column_roles_new(const GArray *records, char **keys,
                                   GError **error) RA_MUST_CHECK;
