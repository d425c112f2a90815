/* Sentences about suites and other scores over items. */
#pragma once

#include "report/text/explanation.h"

/* Explains a gap or a change, unless a quantity other than such a score had a part in it. Returns
 * whether it did. For a change, it leaves the next step to the caller. */
bool ra_explain_by_scores(const RaVerdict *verdict, const GPtrArray *deciding, RaExplanation *out);

/* These are for a pass. Each appends sentences and returns true, or has nothing to say. */
bool ra_describe_largest_suite(const RaVerdict *verdict, GString *out);
bool ra_describe_loss_not_ruled_out(const RaVerdict *verdict, GString *out);
