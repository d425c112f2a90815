#include "judge/modes/audit.h"

#include "judge/checks/checks.h"
#include "judge/checks/conclusions.h"
#include "judge/core/run_noise.h"
#include "judge/methods/shift.h"
#include "judge/modes/answers.h"
#include "judge/modes/prepare.h"
#include "judge/scores/gather.h"
#include "judge/scores/scores.h"

static bool shares_error_rate(const RaAlignedQuantity *quantity)
{
    return ra_is_compared_noisy(quantity) && !quantity->suite && ra_affects_decision(quantity);
}

static void test_noisy_quantities(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) tested = ra_verdict_select(verdict, shares_error_rate);
    guint tested_count = tested->len + ra_count_score_tests(verdict);
    ra_judge_scores(verdict, tested_count);
    g_autoptr(GPtrArray) quantities = ra_verdict_arms_first(verdict);
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        if (!ra_is_compared_noisy(quantity) || quantity->suite)
            continue;
        const RaShiftOptions options = {.is_interleaved = verdict->is_interleaved,
                                        .run_noise = ra_noise_to_allow(verdict, quantity),
                                        .includes_drift = true,
                                        .p_correction = MAX(tested_count, 1)};
        ra_test_shift(&quantity->samples, &options, &quantity->test);
    }
}

static RaDecision outcome_of(const RaAlignedQuantity *quantity)
{
    if (quantity->suite)
        return quantity->test.outcome;
    if (quantity->class == RA_CLASS_DETERMINISTIC)
        return quantity->is_within_tolerance ? RA_PASS : RA_DIVERGED;
    if (!quantity->is_within_tolerance)
        return quantity->test.p <= RA_SIGNIFICANCE ? RA_SHIFTED : RA_CAPABILITY_GAP;
    return RA_PASS;
}

RaVerdict *ra_audit(const RaJudgeInput *input)
{
    g_assert(input->mode == RA_AUDIT && input->run_count >= 2);
    RaVerdict *verdict = ra_judge_begin(input, true);
    ra_judge_prepare(verdict);
    if (input->is_rerun)
        ra_set_aside_for_rerun(verdict);
    ra_gather_suites(verdict);
    test_noisy_quantities(verdict);
    ra_restore_shifted_incidental(verdict);
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        quantity->outcome = outcome_of(quantity);
    }
    ra_estimate_noise(verdict);
    ra_estimate_sample_sizes(verdict);
    ra_check_items(verdict);
    ra_judge_answers(verdict);
    ra_check_evidence(verdict, 0);
    ra_check_consistency(verdict, false);
    ra_check_small_differences(verdict, RA_FINDING_NOT_IDENTICAL);
    ra_check_noise_patterns(verdict);
    ra_check_conclusions(verdict);
    ra_reclassify_scores(verdict);
    ra_verdict_decide(verdict);
    return verdict;
}
