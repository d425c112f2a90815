#pragma once

#include "judge/core/verdict.h"

/* Did two or more reruns of one experiment agree? docs/method.md gives the rules. */
RaVerdict *ra_audit(const RaJudgeInput *question);
