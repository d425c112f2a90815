/* Gives each column the role that it has if the rows are answers. evidence.h says if they are. */
#pragma once

#include "formats/items/layout/table.h"

/* The column that names the items, or NULL if only their position does. */
RaItemColumn *ra_item_roles_find_id(const RaItemTable *table);

/* `id` may be NULL. A column that is a named key becomes a label. Returns false if no column holds
 * outcomes. */
bool ra_item_roles_assign(RaItemTable *table, RaItemColumn *id);
