/* Short names for reports. A row's full name has every field that varies in its table, although
 * one field often tells the rows apart and the others, such as a file or a command, follow from it.
 */
#pragma once

#include "judge/core/verdict.h"

/* Sets `short_name` for each quantity whose name can be shortened. Short names are distinct. */
void ra_shorten_names(RaVerdict *verdict);
