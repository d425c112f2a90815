#include "judge/rerun/rerun.h"

#include "judge/checks/checks.h"
#include "judge/modes/judge.h"
#include "judge/rerun/claims.h"

/* Audits `count` published runs from `first` on, together with their repeats. */
static void add_group(RaReproduction *reproduction, guint first, guint count)
{
    const RaRerunInput *input = &reproduction->input;
    RaRunGroup group = {.name = count == 1 ? input->repeated.runs[first]->id : NULL,
                        .runs = g_ptr_array_new(),
                        .labels = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < 2 * count; i++) {
        guint run = first + i % count;
        const RaStudyResult *study = i < count ? &input->published : &input->repeated;
        g_ptr_array_add(group.runs, (RaRun *)study->runs[run]);
        g_ptr_array_add(group.labels, g_strconcat(i < count ? "published " : "rerun ",
                                                  input->repeated.runs[run]->id, NULL));
    }
    const RaJudgeInput audit = {.mode = RA_AUDIT,
                                .runs = (const RaRun *const *)group.runs->pdata,
                                .run_count = group.runs->len,
                                .policy = input->policy,
                                .labels = (const char *const *)group.labels->pdata,
                                .is_rerun = true};
    group.audit = ra_judge(&audit);
    g_array_append_val(reproduction->groups, group);
}

static bool was_compared(const RaAlignedQuantity *quantity)
{
    return ra_affects_decision(quantity) && quantity->samples.count > 1;
}

static void decide(RaReproduction *reproduction)
{
    bool has_evidence = reproduction->claims->len > 0;
    reproduction->decision = RA_PASS;
    for (guint i = 0; i < reproduction->groups->len; i++) {
        const RaVerdict *audit = g_array_index(reproduction->groups, RaRunGroup, i).audit;
        g_autoptr(GPtrArray) compared = ra_verdict_select(audit, was_compared);
        has_evidence |= compared->len > 0 || (audit->answers && audit->answers->compared > 0);
        reproduction->decision = MIN(reproduction->decision, audit->decision);
    }
    for (guint i = 0; i < reproduction->claims->len; i++)
        reproduction->decision =
            MIN(reproduction->decision, g_array_index(reproduction->claims, RaClaim, i).outcome);
    reproduction->has_nothing_to_judge = !has_evidence && reproduction->decision == RA_PASS;
    if (reproduction->has_nothing_to_judge)
        reproduction->decision = RA_INCOMPARABLE;
}

RaReproduction *ra_judge_rerun(const RaRerunInput *input)
{
    RaReproduction *reproduction = g_new(RaReproduction, 1);
    *reproduction =
        (RaReproduction){.input = *input, .groups = g_array_new(FALSE, FALSE, sizeof(RaRunGroup))};
    bool is_audit = input->published.verdict && input->published.verdict->mode == RA_AUDIT;
    guint group_size = is_audit ? input->run_count : 1;
    for (guint first = 0; first < input->run_count; first += group_size)
        add_group(reproduction, first, group_size);
    for (guint i = 0; i < reproduction->groups->len && (i == 0 || reproduction->hardware->len == 0);
         i++) {
        g_clear_pointer(&reproduction->hardware, g_ptr_array_unref);
        reproduction->hardware =
            ra_other_hardware(g_array_index(reproduction->groups, RaRunGroup, i).audit);
    }
    reproduction->claims = ra_check_claims(input, reproduction->groups);
    decide(reproduction);
    return reproduction;
}
