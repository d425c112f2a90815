/* Did the change from base to head make anything worse? docs/gate.md gives the rules. */
#pragma once

#include "judge/core/verdict.h"

RaVerdict *ra_gate(const RaJudgeInput *input);

/* A ratio also falls when its reference arm improves, so only the arms show what got worse. */
void ra_make_derived_advisory(RaVerdict *verdict);

/* For a gate whose rounds are still coming in, up to `planned`: the number of rounds at which to
 * judge again, or 0 if more rounds would not change the decision. */
guint ra_gate_next_look(const RaVerdict *verdict, guint planned);
