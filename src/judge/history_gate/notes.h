/* What the stored runs themselves do to a gate. */
#pragma once

#include "judge/history_gate/result.h"

/* Reports losses that began before the head, and the few stored runs that make limits wide. */
void ra_add_history_notes(RaVerdict *verdict);
