/* What the explanations of different commands share. The verdict owns the strings. */
#pragma once

#include "judge/core/verdict.h"

/* If a finding made the decision, gives it as the reason, with its remedy, and returns true. */
bool ra_explain_by_finding(RaVerdict *verdict);

/* The rows whose outcome is the decision. The caller frees the array. */
GPtrArray *ra_explain_deciding_rows(const RaVerdict *verdict);

/* "all 18 noisy quantities are", "both noisy quantities are", "the one noisy quantity is" */
const char *ra_explain_all(const RaVerdict *verdict, guint count, const char *adjective);

/* `clause` with a capital and a full stop. */
const char *ra_explain_sentence(const RaVerdict *verdict, const char *clause);

/* The rounds that `rows` need, "about 29 rounds" or "from 29 rounds for a to 347 for b", with the
 * larger figure in *most. NULL if no number would do. */
const char *ra_explain_rounds(const RaVerdict *verdict, const GPtrArray *rows, double *most);
