/* Finds launches that left no result. Such a launch may be exactly the one that went wrong. */
#pragma once

#include "judge/core/verdict.h"

/* Fails each noisy quantity that a run lacks in some of its rounds. */
void ra_check_rounds(RaVerdict *verdict);
