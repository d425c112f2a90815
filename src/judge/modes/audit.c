#include "judge/modes/audit.h"

#include "judge/methods/noise.h"
#include "judge/modes/steps.h"

static RaDecision outcome_of(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    if (row->class == RA_CLASS_DETERMINISTIC)
        return row->inside ? RA_PASS : RA_DIVERGED;
    if (!row->inside)
        return row->p <= RA_SIGNIFICANCE ? RA_SHIFTED : RA_CAPABILITY_GAP;
    return verdict->policy->requires_established && !row->established ? RA_CAPABILITY_GAP : RA_PASS;
}

RaVerdict *ra_audit(const RaJudgeInput *question)
{
    g_assert(question->mode == RA_AUDIT && question->run_count >= 2);
    RaVerdict *verdict = ra_judge_prepare(question);
    ra_test_shifts(verdict);
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        row->outcome = outcome_of(verdict, row);
    }
    ra_find_noise(verdict);
    ra_find_ways_out(verdict);
    ra_check_evidence(verdict);
    ra_check_consistency(verdict);
    ra_find_patterns(verdict);
    ra_draw_conclusions(verdict);
    ra_decide(verdict);
    ra_explain_audit(verdict);
    ra_name_likely_cause(verdict);
    return verdict;
}
