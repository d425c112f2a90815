/* Tells the number of items or requests behind a value from the number of times that it was timed.
 * A run on fewer items is another experiment, but a run with fewer repeats is only noisier. */
#pragma once

#include "formats/member.h"

/* Sets `total` and `count_role` in `members`, an array of RaMember, and the roles of the counts. */
void ra_item_counts_attach(GArray *members, const RaObjectPlace *place);
