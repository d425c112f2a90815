/* Version 0.1.0 read a table of items as one quantity for each item, such as correct[id=7], and
 * policies may still name those. */
#pragma once

#include "judge/core/verdict.h"

/* If rules that match nothing name such quantities, adds a finding that says what to write. */
void ra_check_item_rules(RaVerdict *verdict);
