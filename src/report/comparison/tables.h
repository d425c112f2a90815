/* The tables of a comparison's page. */
#pragma once

#include "document/document.h"
#include "report/comparison/view/headline.h"

/* A row for each system and a column for each headline quantity, and what the marks mean. */
void ra_add_headline_table(const RaHeadline *headline, RaMedium medium, RaBlock *parent);

/* A row for each system and a column for each value of the setting. */
void ra_add_sweep_table(const RaHeadline *headline, const RaSweep *sweep, RaMedium medium,
                        RaBlock *parent);

/* Every quantity with its ranks, folded away. */
void ra_add_all_quantities(const RaHeadline *headline, RaBlock *parent);
