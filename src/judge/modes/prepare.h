/* The steps that every command takes before its own tests. */
#pragma once

#include "judge/core/verdict.h"

/* Starts a verdict, and checks the runs' provenance and context. `needs_same_model` is as for
 * ra_check_context(). */
RaVerdict *ra_judge_begin(const RaJudgeInput *input, bool needs_same_model);

/* Aligns the quantities, applies the tolerances, classifies them and pairs their items. */
void ra_judge_prepare(RaVerdict *verdict);
