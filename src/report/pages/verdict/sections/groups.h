/* Groups quantities that would have the same row in a table. */
#pragma once

#include "judge/core/verdict.h"

/* An array of arrays of RaAlignedQuantity, in order of first appearance. `hash` and `are_alike`
 * take quantities, and must agree with each other. The caller frees the outer array. */
GPtrArray *ra_group_quantities(const GPtrArray *quantities, GHashFunc hash, GEqualFunc are_alike);

/* The first quantity of a group, from the pointer that g_ptr_array_sort() passes to a comparison.
 */
const RaAlignedQuantity *ra_first_in_group(const void *group_pointer);
