/* Reads what the user asked of a comparison, and finds the systems and quantities that it names.
 * The errors are worded in finding/compare.def. */
#pragma once

#include "judge/compare/comparison.h"

/* A new array with an RaRequirement for each of the NULL-terminated texts, which must outlive it.
 * `texts` may be NULL. */
GArray *ra_parse_requirements(const char *const *texts, GError **error) RA_MUST_CHECK;

bool ra_find_baseline(RaComparison *comparison, const char *name, GError **error) RA_MUST_CHECK;
bool ra_find_best_in(RaComparison *comparison, const char *glob, GError **error) RA_MUST_CHECK;
bool ra_find_plot(RaComparison *comparison, const char *globs, GError **error) RA_MUST_CHECK;

/* The RaComparedQuantity that `glob` matches, of which there must be some. A suite's tasks are left
 * out if the glob matches its summary too. The caller frees the array. */
GPtrArray *ra_match_quantities(const RaComparison *comparison, const char *flag, const char *glob,
                               GError **error) RA_MUST_CHECK;

/* Sets the error for a share of a value that the baseline lacks, and returns false. */
bool ra_fail_without_baseline(const RaComparison *comparison, const RaRequirement *requirement,
                              const RaComparedQuantity *quantity, GError **error);
