/* What a passing gate could be hiding because of the history itself. */
#pragma once

#include "judge/history_gate/gate.h"

/* Reports levels that already include a loss, and a stored run that widens many limits. */
void ra_add_history_notes(RaVerdict *verdict);
