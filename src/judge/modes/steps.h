/* The steps of judging, in their order. They are private to judge/. */
#pragma once

#include "judge/core/verdict.h"

/* Dates the policy against the runs, and reports failures, partial runs and runs given twice. */
void ra_check_provenance(RaVerdict *verdict);

/* Finds a GPU that was shared, throttled or unsteady. */
void ra_check_conditions(RaVerdict *verdict);

/* After the explanation: adds such a finding to the reason for a gap. */
void ra_name_likely_cause(RaVerdict *verdict);

/* Lists the context fields that differ, and which of them make the runs incomparable. */
void ra_compare_context(RaVerdict *verdict);

/* The RaField of a run that its noise depends on: hardware and workload. The caller frees the
 * array. */
GPtrArray *ra_measured_on(const RaRun *run);

/* Whether the policy's pilots had the hardware and workload of these runs. Reports it if not. */
bool ra_check_pilots_apply(RaVerdict *verdict);

/* Makes a row for each name, with its meaning and its terms. */
void ra_align(RaVerdict *verdict);

/* Finds the arms of delta and ratio rows, among ignored rows too. */
void ra_find_arms(RaVerdict *verdict);

/* Applies the frozen rule to each row. */
void ra_apply_rule(RaVerdict *verdict);

/* Whether `range` is no wider than the tolerance. */
bool ra_rule_allows(const RaAlignedQuantity *row, RaInterval range);

/* Applies it over every launch of a deterministic row, so that no mean can hide a bad one. */
void ra_apply_rule_to_launches(RaAlignedQuantity *row);

void ra_classify(RaVerdict *verdict);

/* Pairs the items of scores, and reports those whose outcome changed. */
void ra_find_flips(RaVerdict *verdict);

/* Tests each noisy row for a shift, and gives it an interval if the data allow one. */
void ra_test_shifts(RaVerdict *verdict);

/* The same for one row, whose two-sided p is multiplied by `correction`. */
void ra_test_shift(const RaVerdict *verdict, RaAlignedQuantity *row, double correction);

/* A gate's three tests. Each sets the outcome of the rows that it is given, and corrects for
 * `tested_count` rows in all. ra_gate_interleaved() tests its rows together. */
void ra_gate_interleaved(RaVerdict *verdict, const GPtrArray *rows, guint tested_count);
void ra_gate_drift(const RaVerdict *verdict, RaAlignedQuantity *row, guint tested_count);
void ra_gate_score(const RaVerdict *verdict, RaAlignedQuantity *row, guint tested_count);

/* The test that ra_gate_score() would use, or RA_TEST_NONE if it has none for the row. */
RaTest ra_score_test(const RaAlignedQuantity *row);

/* Whether a gate's noisy `rows` were measured on different hardware, which it then reports. */
bool ra_check_hardware(RaVerdict *verdict, GPtrArray *rows);

/* Sets `found` for the noisy rows. Siblings pool where there are few runs. */
void ra_find_noise(RaVerdict *verdict);

/* Sets `way_out` for the noisy rows. */
void ra_find_ways_out(RaVerdict *verdict);

/* Fails the rows whose evidence is missing, mismatched or out of bounds, and says so. */
void ra_check_evidence(RaVerdict *verdict);

/* Makes the rows no better than `outcome`, and gives the effect of that on the decision. */
RaDecision ra_fail_rows(const GPtrArray *rows, RaDecision outcome);

/* Reports records that contradict themselves. */
void ra_check_consistency(RaVerdict *verdict);

/* Says whether each delta and ratio row led to the same conclusion in every run. */
void ra_draw_conclusions(RaVerdict *verdict);

/* Reports what the table alone would not show, such as rows that passed by luck. */
void ra_find_patterns(RaVerdict *verdict);

/* Puts the reason for the decision, and the next step, into words. */
void ra_explain_audit(RaVerdict *verdict);
void ra_explain_gate(RaVerdict *verdict);

/* Runs the steps up to and including ra_find_flips(). */
RaVerdict *ra_judge_prepare(const RaJudgeInput *question);

/* Takes the decision from the rows' outcomes and the findings' effects. */
void ra_decide(RaVerdict *verdict);
