/* Explains a verdict's decision. */
#pragma once

#include "report/text/explanation.h"

RaExplanation ra_explain(const RaVerdict *verdict);
void ra_explanation_clear(RaExplanation *explanation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaExplanation, ra_explanation_clear)

/* How many findings are as severe as a decision other than a pass. They come first in the verdict,
 * and the first of them is the explanation's reason. */
guint ra_count_deciding_findings(const RaVerdict *verdict);
