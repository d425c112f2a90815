/* reproaudit slurm-job PLAN_FOLDER OUTPUT_FOLDER ARRAY_NAME: the command that each Slurm job runs.
 * Only `run --executor slurm` uses it, so the help does not list it. */
#include "cli/cli.h"
#include "cli/run/progress.h"
#include "launch/setup/plugins.h"
#include "launch/slurm/slurm.h"
#include "plan/parse.h"

enum { PLAN_FOLDER = 1, OUTPUT_FOLDER, ARRAY_NAME, ARGUMENT_COUNT };

static bool run_job(char **arguments, GError **error)
{
    const char *plan_text = g_getenv(RA_SLURM_PLAN_VARIABLE);
    const char *index_text = g_getenv("SLURM_ARRAY_TASK_ID");
    guint64 index = 0;
    if (g_strv_length(arguments) != ARGUMENT_COUNT || !plan_text || !index_text ||
        !g_ascii_string_to_unsigned(index_text, 10, 0, G_MAXUINT16, &index, NULL))
        return ra_fail(error, RA_SLURM_JOB_COMMAND " is an internal command. To use Slurm, run: "
                                                   "reproaudit run --executor slurm");
    cJSON *document = ra_json_parse(plan_text, RA_FIRST_LINE, error);
    g_unsetenv(RA_SLURM_PLAN_VARIABLE);
    g_autoptr(RaPlan) plan =
        document ? ra_plan_parse(document, arguments[PLAN_FOLDER], error) : NULL;
    g_auto(RaProgress) progress = {0};
    g_autoptr(RaStudy) study =
        plan ? ra_study_new(plan, ra_progress_listener(&progress), error) : NULL;
    if (!study)
        return false;
    return (ra_study_find_plugins(study, error) &&
            ra_slurm_run_job(study, arguments[OUTPUT_FOLDER], arguments[ARRAY_NAME], (guint)index,
                             error)) ||
           ra_secrets_hide_in_error(study->secrets, error);
}

static RaExit run(G_GNUC_UNUSED const RaCommand *command, char **arguments, GError **error)
{
    return run_job(arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_slurm_job = {.name = RA_SLURM_JOB_COMMAND, .run = run};
