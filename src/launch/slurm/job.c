/* The work of one Slurm job: the warm-up, and the job's share of the submitted rounds. */
#include "launch/slurm/slurm.h"

#include "launch/journal/repetition.h"
#include "launch/rounds/launch.h"
#include "launch/rounds/round.h"
#include "launch/setup/begin.h"

bool ra_slurm_run_job(RaStudy *study, const char *folder, const char *name, guint index,
                      GError **error)
{
    g_autofree char *job_folder = g_strdup_printf(RA_SLURM_FOLDER "/%s-%u", name, index);
    if (!ra_study_begin_job(study, folder, job_folder, error))
        return false;
    const RaSubmission *submission = &study->state->submission;
    if (g_strcmp0(submission->name, name) != 0)
        return ra_fail(error, "%s: the job array %s is not this study's latest submission", folder,
                       name);
    if (!ra_rounds_warm_up(study, error))
        return false;
    guint rounds_per_job = study->plan->slurm.rounds_per_job;
    guint end = MIN(submission->round_count, (index + 1) * rounds_per_job);
    for (guint i = index * rounds_per_job; i < end && ra_any_task_due(study->state); i++)
        if (!ra_rounds_run_next(study, submission->first_round_id + i, error))
            return false;
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddTrueToObject(entry, "job_done");
    return ra_launch_check_inputs(study, error) && ra_journal_append(study->journal, entry, error);
}
