#pragma once

#include "judge/core/verdict.h"

/* Audits or gates the runs, as the input's mode says. */
RaVerdict *ra_judge(const RaJudgeInput *input);
