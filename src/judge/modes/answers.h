/* Compares the runs' generated answers, and adds the findings that decide on them. */
#pragma once

#include "judge/core/verdict.h"

/* Sets the verdict's `answers`, unless there are none or the policy leaves them out. */
void ra_judge_answers(RaVerdict *verdict);

/* For pilots: how far harmless reruns differ. It adds the findings about faulty answers too. */
RaOutputFigures ra_measure_answers(RaVerdict *verdict);
