/* The steps of `reproaudit run` for a plan that ends in a comparison. */
#pragma once

#include "cli/comparing.h"
#include "cli/run/run_plan.h"
#include "cli/verdict_output.h"
#include "launch/study.h"

/* Checks the flags and the requirements, so that a mistake shows before anything is launched. */
bool ra_run_comparison_check(const RaPlan *plan, const RaPlanFlags *flags, RaVerdictOutput *output,
                             GError **error) RA_MUST_CHECK;

/* An RaEstimator for the progress display. `study` is an RaStudy. */
char *ra_run_comparison_so_far(void *study);

RaCompareInput ra_run_compare_input(const RaStudy *study, const GPtrArray *runs, const char *title);

/* Compares the saved records. The result borrows all three arguments. */
RaComparison *ra_run_comparison(const RaStudy *study, const GPtrArray *runs, const char *title,
                                GError **error) RA_MUST_CHECK;
