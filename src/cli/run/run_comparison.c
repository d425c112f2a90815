#include "cli/run/run_comparison.h"

#include "judge/compare/flags.h"
#include "launch/folder.h"
#include "launch/records/records.h"

bool ra_run_comparison_check(const RaPlan *plan, const RaPlanFlags *flags, RaVerdictOutput *output,
                             GError **error)
{
    if (output->allowed)
        return ra_fail(error, "--allow: a comparison has no decision to allow. Leave the flag out");
    if (flags->inputs.labels)
        return ra_fail(error, "--label: the plan names the arms. Rename them there");
    g_autoptr(GArray) parsed =
        ra_parse_requirements((const char *const *)plan->compare.requirements, error);
    if (!parsed)
        return ra_fail_at(error, "compare");
    output->outputs.type = &ra_comparison_report;
    return ra_outputs_check(&output->outputs, error);
}

RaCompareInput ra_run_compare_input(const RaStudy *study, const GPtrArray *runs, const char *title)
{
    const RaPlannedComparison *planned = &study->plan->compare;
    return (RaCompareInput){.runs = (const RaRun *const *)runs->pdata,
                            .run_count = runs->len,
                            .policy = study->policy,
                            .title = title,
                            .requirements = (const char *const *)planned->requirements,
                            .best = planned->best,
                            .plot = planned->plot};
}

static RaComparison *compare(const RaStudy *study, const GPtrArray *runs, const char *title,
                             GError **error)
{
    const RaCompareInput input = ra_run_compare_input(study, runs, title);
    return ra_compare_systems(&input, error);
}

char *ra_run_comparison_so_far(void *study)
{
    g_autoptr(GPtrArray) runs = ra_study_records(study);
    g_autoptr(GError) error = NULL;
    g_autoptr(RaComparison) comparison = compare(study, runs, NULL, &error);
    if (!comparison) /* a glob that matches nothing is worth knowing of early */
        return g_strdup(error->message);
    return comparison->choice ? g_strconcat(comparison->choice->name, " is the choice", NULL)
                              : NULL;
}

RaComparison *ra_run_comparison(const RaStudy *study, const GPtrArray *runs, const char *title,
                                GError **error)
{
    g_autoptr(GError) cause = NULL;
    RaComparison *comparison = compare(study, runs, title, &cause);
    if (!comparison)
        ra_fail(error,
                "%s%s The records are saved. To compare them with other flags, run: reproaudit "
                "compare %s/" RA_ARM_RECORDS "/*.json --baseline %s",
                cause->message, g_str_has_suffix(cause->message, ".") ? "" : ".", study->folder,
                ra_plan_run(study->plan, 0)->id);
    return comparison;
}
