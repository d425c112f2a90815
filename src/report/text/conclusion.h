/* Words the conclusion that a delta or ratio supports. */
#pragma once

#include "judge/checks/conclusions.h"

/* "small is faster than large in both runs". The caller frees the text. */
char *ra_conclusion_text(const RaVerdict *verdict, const RaAlignedQuantity *derived);

/* "is faster than", for a candidate that has this order in a quantity of this kind. */
const char *ra_relation_words(RaKind kind, RaArmOrder order);
