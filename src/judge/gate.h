#pragma once

#include "judge/verdict.h"

/* Did the change from base to head make anything worse? docs/gate.md gives the rules. */
RaVerdict *ra_gate(const RaQuestion *question);
