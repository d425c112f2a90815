/* Decides which tasks a round launches. Noisy measurements are launched in every round, and
 * deterministic measurements only once, or twice if a second launch has to confirm them. */
#pragma once

#include "launch/journal/state.h"

/* Whether the measurement is launched in every round. Unless the plan sets "repeat", that is so if
 * it has no results yet, if a result is not of a deterministic kind, or if a result has varied. */
bool ra_measurement_repeats(const RaJournalState *state, const RaMeasurement *measurement);

/* Whether the records have rounds: a round has ended, and some measurement is in every round. */
bool ra_has_timed_rounds(const RaJournalState *state);

/* The tasks in `order` that the next round should launch. The array borrows the tasks. */
GPtrArray *ra_tasks_due(const RaJournalState *state, const GPtrArray *order);

/* Whether another round would launch anything. */
bool ra_any_task_due(const RaJournalState *state);
