/* The run that stands for a history in a gate. */
#pragma once

#include "judge/history_gate/result.h"

/* Sets `base` and `results`. The base has the level of each series that the head has or should
 * have, and the context of the newest stored run of the head's setup. */
void ra_make_history_base(RaHistoryGate *gate);

/* Reports the recent series that neither the head nor the base has. */
void ra_report_irregular_series(const RaHistoryGate *gate);
