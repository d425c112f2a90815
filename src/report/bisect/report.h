/* The reports of a bisection. */
#pragma once

#include "bisect/bisection.h"
#include "document/document.h"
#include "report/text/explain.h"

RaBlock *ra_bisection_page(const RaBisection *bisection, RaMedium medium);
void ra_bisection_write_json(const RaBisection *bisection, GString *out);

RaExplanation ra_explain_bisection(const RaBisection *bisection);

/* "1a2b3c4d5e (Use a larger tile)". The caller frees it. */
char *ra_describe_commit(const RaBisection *bisection, const char *commit);

/* "bad, +10.2% (+8.10% to +12.0%) in 16 rounds". The caller frees it. */
char *ra_describe_step_outcome(const RaStep *step);
