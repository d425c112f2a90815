/* Writing JSON. cJSON's own printer loses digits, so the numbers, and with them the layout, are
 * ours. A number that is not finite is written as null. */
#pragma once

#include "base/json/json.h"

/* Appends `node` and a newline. The outer `levels` of nesting get a line for each member; what
 * is deeper, and any list of plain values, stays on one line. */
void ra_json_print(GString *out, const cJSON *node, int levels);

/* `node` with sorted keys and no spaces: equal content gives equal bytes. */
char *ra_json_canonical(const cJSON *node);

/* Frees `node` and returns it as one printed line, a tenth of the size in memory. */
cJSON *ra_json_compact(cJSON *node);

/* These add nothing for a NULL or empty string, or a NaN. */
void ra_json_add_string(cJSON *object, const char *key, const char *value);
void ra_json_add_number(cJSON *object, const char *key, double value);

/* Adds `container` if it has members, and frees it otherwise. */
void ra_json_add_filled(cJSON *object, const char *key, cJSON *container);
