/* The table of suites, which leads a report that has any. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

/* Adds a row for each suite of several tasks. Adds nothing if there is none. */
void ra_add_suites(const RaVerdict *verdict, RaBlock *parent);

/* Whether the suite's row says all that matters about `quantity`, so that its own can be folded. */
bool ra_is_quiet_task(const RaAlignedQuantity *quantity);
