#include "launch/slurm/slurm.h"

#include "launch/rounds/launch.h"
#include "launch/rounds/round.h"

bool ra_slurm_work(RaStudy *study, const char *folder, const char *name, guint index,
                   GError **error)
{
    g_autofree char *own = g_strdup_printf(RA_SLURM_FOLDER "/%s-%u", name, index);
    if (!ra_study_join(study, folder, own, error))
        return false;
    const cJSON *submission = study->history->submission;
    if (g_strcmp0(ra_json_get_string(submission, "submitted"), name) != 0)
        return ra_fail(error, "%s: is not waiting for the jobs of %s", folder, name);
    guint each = study->plan->slurm.rounds_per_job;
    guint first = (guint)ra_json_get_number(submission, "ticket");
    guint end = first + MIN((guint)ra_json_get_number(submission, "rounds"), (index + 1) * each);
    if (!ra_rounds_warm_up(study, error))
        return false;
    for (guint ticket = first + index * each; ticket < end && ra_rounds_have_work(study); ticket++)
        if (!ra_rounds_run_next(study, ticket, error))
            return false;
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddTrueToObject(entry, "job_done");
    return ra_launch_check_inputs(study, error) && ra_journal_append(study->journal, entry, error);
}
