/* What a job of run --executor slurm runs. It is not for people, so the help does not list it. */
#include "cli/cli.h"
#include "cli/progress.h"
#include "launch/slurm/slurm.h"

static bool work(char **arguments, GError **error)
{
    const char *text = g_getenv(RA_SLURM_PLAN_VARIABLE);
    const char *number = g_getenv("SLURM_ARRAY_TASK_ID");
    guint64 index = 0;
    if (g_strv_length(arguments) != 4 || !text || !number ||
        !g_ascii_string_to_unsigned(number, 10, 0, G_MAXUINT16, &index, NULL))
        return ra_fail(error, RA_SLURM_JOB_COMMAND " is only for the jobs that run submits");
    cJSON *document = ra_json_parse(text, 1, error);
    g_unsetenv(RA_SLURM_PLAN_VARIABLE);
    g_autoptr(RaPlan) plan = document ? ra_plan_new(document, arguments[1], error) : NULL;
    g_auto(RaProgress) progress = {0};
    g_autoptr(RaStudy) study =
        plan ? ra_study_new(plan, ra_progress_listener(&progress), error) : NULL;
    if (!study)
        return false;
    return ra_slurm_work(study, arguments[2], arguments[3], (guint)index, error) ||
           ra_secrets_hide_in_error(study->secrets, error);
}

static RaExit run(G_GNUC_UNUSED const RaCommand *command, char **arguments, GError **error)
{
    return work(arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_slurm_job = {.name = RA_SLURM_JOB_COMMAND, .run = run};
