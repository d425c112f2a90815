/* The steps of judging, in their order. Each has a file of its name, and is private to judge/. */
#pragma once

#include "judge/verdict.h"

/* Dates the policy against the runs, and reports failures, partial runs and runs given twice. */
void ra_check_provenance(RaVerdict *verdict);

/* Lists the context fields that differ, and which of them make the runs incomparable. */
void ra_compare_context(RaVerdict *verdict);

/* Makes a row for each name, with its meaning and its terms. */
void ra_align(RaVerdict *verdict);

/* Finds the arms of delta and ratio rows, among ignored rows too. */
void ra_find_arms(RaVerdict *verdict);

/* Applies the frozen rule to each row. */
void ra_apply_rule(RaVerdict *verdict);

/* Applies it over every launch of a deterministic row, so that no mean can hide a bad one. */
void ra_apply_rule_to_launches(RaComparison *row);

void ra_classify(RaVerdict *verdict);

/* Sets `found` for the noisy rows. Siblings pool where there are few runs. */
void ra_find_noise(RaVerdict *verdict);

/* Sets `way_out` for the noisy rows. */
void ra_find_ways_out(RaVerdict *verdict);

/* Tests each noisy row for a shift, and gives it an interval if the data allow one. */
void ra_test_shifts(RaVerdict *verdict);

/* Fails the rows whose evidence is missing, mismatched or out of bounds, and says so. */
void ra_check_evidence(RaVerdict *verdict);

/* Reports records that contradict themselves. */
void ra_check_consistency(RaVerdict *verdict);

/* Says whether each delta and ratio row led to the same conclusion in every run. */
void ra_draw_conclusions(RaVerdict *verdict);

/* Reports what the table alone would not show, such as rows that passed by luck. */
void ra_find_patterns(RaVerdict *verdict);

/* Puts the reason for the decision, and the next step, into words. */
void ra_explain_audit(RaVerdict *verdict);

/* Runs the steps up to and including ra_classify(). */
RaVerdict *ra_compare(const RaRun *const *runs, guint run_count, const RaPolicy *policy);

/* Takes the decision from the rows' outcomes and the findings' effects. */
void ra_decide(RaVerdict *verdict);
