/* Pieces of the sentences in a verdict. The verdict owns the results. */
#pragma once

#include "judge/core/verdict.h"

/* "a, b, c and 4 more" */
const char *ra_phrase_list(const RaVerdict *verdict, const GPtrArray *texts);

/* The same for the names of RaAlignedQuantity rows. */
const char *ra_phrase_rows(const RaVerdict *verdict, const GPtrArray *rows);

/* "1 round", "3 rounds" */
const char *ra_phrase_count(const RaVerdict *verdict, double count, const char *one,
                            const char *many);

/* `one` or `many`, for a verb that must agree with its subject. */
const char *ra_phrase_agree(guint count, const char *one, const char *many);

/* A row's difference: "34.4%", or the plain figure where the scale is zero. */
const char *ra_phrase_difference(const RaVerdict *verdict, const RaAlignedQuantity *row);

/* "2%", "2% or 0.5", "exact" */
const char *ra_phrase_tolerance(const RaVerdict *verdict, const RaCriteria *terms);

/* The same within a sentence, where exact is "0%". */
const char *ra_phrase_margin(const RaVerdict *verdict, const RaCriteria *terms);

/* A tolerance that a rig could hold, which past 1,000% is no longer worth its digits. */
const char *ra_phrase_could_hold(const RaVerdict *verdict, double tolerance);
