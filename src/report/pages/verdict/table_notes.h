/* Sentences that help to read a table of quantities. */
#pragma once

#include "judge/core/verdict.h"

/* Whether one of these RaAlignedQuantity was judged by a change that does not follow from its
 * values. A table then needs a column for that change. */
bool ra_needs_judged_change(void *const *quantities, guint count);

/* Appends the sentences that these RaAlignedQuantity need, or nothing. Each ends with a space. */
void ra_append_table_notes(const RaVerdict *verdict, void *const *quantities, guint count,
                           GString *out);
