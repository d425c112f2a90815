/* Gives each column the role that it has if the rows are answers. evidence.h says if they are. */
#pragma once

#include "formats/items/layout/table.h"

/* The column that names the items, or NULL if only their position does. */
RaItemColumn *ra_item_roles_find_id(const RaItemTable *table);

/* `id` may be NULL. A column that is a named key becomes a label. Returns false if the only
 * outcomes cannot be read, or if there are none and the table does not hold answers. */
bool ra_item_roles_assign(RaItemTable *table, RaItemColumn *id);

/* Whether an outcome surely says how good each answer is, unlike "ok" or a flag with an unknown
 * name. */
bool ra_item_roles_have_grade(const RaItemTable *table);
