/* A runner stops launching a measurement when all its quantities have passed at an early look. They
 * must then be judged at that look: a later one has a larger share of the error rates. */
#pragma once

#include "judge/core/verdict.h"

/* Sets `gate.settled_after` for the quantities whose rounds end at an earlier look, and reports
 * what that saved. The verdict's look must have been chosen. */
void ra_find_settled(RaVerdict *verdict);

/* The base names of the quantities that have not passed, in a new array that owns them. NULL unless
 * the rounds end exactly at an early look. */
GPtrArray *ra_gate_unsettled_names(const RaVerdict *verdict);
