/* Keeps a comparison's tables as narrow as a terminal, or a laptop's browser. */
#pragma once

#include "document/document.h"
#include "report/comparison/view/headline.h"

/* How many of these RaComparedQuantity one table may hold. `has_titles` says that their names are
 * the titles of the columns. */
guint ra_columns_per_table(const RaComparison *comparison, const GPtrArray *quantities,
                           bool has_titles, RaMedium medium);

/* A new array with the headline quantities that fit one table. The leading quantity and those that
 * the user named are always in it. */
GPtrArray *ra_columns_that_fit(const RaHeadline *headline, RaMedium medium);
