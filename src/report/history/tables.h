/* The tables of a history's page. Each adds nothing if it has nothing to show. */
#pragma once

#include "document/document.h"
#include "judge/history/history.h"

/* `worse` has the RaSeriesChanges that are worse now than they were. */
void ra_add_standing_losses(const RaHistory *history, const GPtrArray *worse, guint max_rows,
                            RaBlock *page);

/* The newest runs at which series stepped, each with what changed there. */
void ra_add_step_events(const RaHistory *history, guint max_rows, RaBlock *page);

/* Every change of one kind, folded away. */
void ra_add_all_changes(const RaHistory *history, RaChangeKind kind, RaBlock *page);
