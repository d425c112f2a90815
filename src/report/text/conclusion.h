/* Words the conclusion that a delta or ratio supports. */
#pragma once

#include "judge/core/verdict.h"

/* "small is faster than large in both runs". The caller frees the text. */
char *ra_conclusion_text(const RaVerdict *verdict, const RaAlignedQuantity *derived);
