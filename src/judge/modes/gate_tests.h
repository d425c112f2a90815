/* Runs a two-sample test on each quantity of a gate. */
#pragma once

#include "judge/core/verdict.h"

/* The verdict's look must be set. This sets each quantity's test result and outcome. */
void ra_run_gate_tests(RaVerdict *verdict);

/* Whether the quantity was tested against the drift between runs, for lack of paired rounds. */
bool ra_was_tested_for_drift(const RaAlignedQuantity *quantity);

/* Runs the test for one deterministic quantity that has a value in both runs. */
void ra_test_deterministic(const RaVerdict *verdict, RaAlignedQuantity *quantity);
