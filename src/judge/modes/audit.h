/* Did two or more reruns of one experiment agree? docs/method.md gives the rules. */
#pragma once

#include "judge/core/verdict.h"

RaVerdict *ra_audit(const RaJudgeInput *input);
