#include "judge/modes/steps.h"

RaVerdict *ra_judge_prepare(const RaJudgeInput *question)
{
    RaVerdict *verdict = ra_verdict_new(question);
    ra_check_provenance(verdict);
    ra_check_conditions(verdict);
    ra_compare_context(verdict);
    ra_align(verdict);
    ra_find_arms(verdict);
    ra_apply_rule(verdict);
    ra_classify(verdict);
    ra_find_flips(verdict);
    return verdict;
}

static int compare_effects(const void *left, const void *right)
{
    return (int)((const RaFinding *)left)->effect - (int)((const RaFinding *)right)->effect;
}

void ra_decide(RaVerdict *verdict)
{
    g_array_sort(verdict->findings, compare_effects); /* stable, so the gravest lead */
    verdict->decision = verdict->findings->len > 0
                            ? g_array_index(verdict->findings, RaFinding, 0).effect
                            : RA_PASS;
    bool is_void = ra_verdict_is_void(verdict);
    verdict->established = true;
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (is_void)
            row->outcome = RA_INCOMPARABLE;
        if (!ra_affects_decision(row))
            continue;
        verdict->decision = MIN(verdict->decision, row->outcome);
        verdict->established &= row->class == RA_CLASS_DETERMINISTIC || row->established;
    }
    verdict->established &= verdict->decision == RA_PASS;
}
