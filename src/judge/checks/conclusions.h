/* A delta or ratio supports a conclusion, such as that one arm is faster. It can fail its tolerance
 * while the conclusion holds, or pass while the conclusion reverses. */
#pragma once

#include "judge/core/verdict.h"

/* How the candidate arm compares with the reference arm. */
typedef enum { RA_ARM_LOWER, RA_ARM_EQUAL, RA_ARM_HIGHER, RA_ARM_UNKNOWN } RaArmOrder;

/* What a delta or ratio shows in one run. */
RaArmOrder ra_arm_order(const RaAlignedQuantity *derived, guint run);

/* Sets `audit.has_conclusion` and `audit.conclusion_held` for each delta and ratio. Reports
 * conclusions that reverse, and deltas and ratios that differ from what their arms give. */
void ra_check_conclusions(RaVerdict *verdict);
