/* Tests each quantity of the head against its history. */
#pragma once

#include "judge/history_gate/result.h"

/* Sets the class and the outcome of the quantities that have a history and a value in the head. */
void ra_run_history_tests(RaVerdict *verdict);
