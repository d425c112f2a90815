/* Is a run worse than the recent runs of a store? docs/history.md gives the rules. */
#pragma once

#include "judge/history_gate/result.h"

/* Whether older runs of the store would add nothing to the timeline of a gate. */
bool ra_has_enough_history(const RaTimeline *timeline);

/* Takes the timeline, which must have a head, and the findings of the store. `input` gives the
 * policy, the title and the labels. */
RaHistoryGate *ra_history_gate(RaStore *store, RaTimeline *timeline, const RaJudgeInput *input);
void ra_history_gate_free(RaHistoryGate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaHistoryGate, ra_history_gate_free)

/* Whether the quantity regressed, and one more run could show that to be an outlier. */
bool ra_needs_confirming(const RaAlignedQuantity *quantity);
