#include "judge/modes/prepare.h"

#include "judge/checks/checks.h"
#include "judge/core/align.h"
#include "judge/core/arms.h"
#include "judge/core/classify.h"
#include "judge/core/short_names.h"
#include "judge/scores/item_rules.h"

RaVerdict *ra_judge_begin(const RaJudgeInput *input, bool needs_same_model)
{
    RaVerdict *verdict = ra_verdict_new(input);
    ra_check_provenance(verdict);
    ra_check_gpu(verdict);
    ra_check_context(verdict, needs_same_model);
    return verdict;
}

void ra_judge_prepare(RaVerdict *verdict)
{
    ra_check_pilot_context(verdict);
    ra_align(verdict);
    ra_shorten_names(verdict);
    ra_leave_out_failed_items(verdict);
    ra_set_aside_incidental(verdict);
    ra_find_arms(verdict);
    for (guint i = 0; i < verdict->quantities->len; i++)
        ra_aligned_apply_tolerance(verdict->quantities->pdata[i]);
    for (guint i = 0; i < verdict->ignored->len; i++)
        ra_aligned_apply_tolerance(verdict->ignored->pdata[i]);
    ra_classify(verdict);
    ra_pair_all_items(verdict);
    ra_check_item_rules(verdict);
}
