/* Submits a study's rounds as a Slurm job array. */
#include "launch/slurm/slurm.h"

#include "base/json/print.h"
#include "base/os/command_line.h"
#include "base/os/folder.h"
#include "base/os/own_program.h"
#include "launch/process/interrupt.h"
#include "launch/slurm/queue.h"

#include <string.h>

enum { MAX_JOBS = 1000 }; /* Slurm's default limit on the size of an array */

bool ra_slurm_submit(RaStudy *study, guint rounds, GError **error)
{
    const RaJournalState *state = study->state;
    guint rounds_per_job = study->plan->slurm.rounds_per_job;
    /* The first submission is a single job. That job prepares, launches the deterministic
     * measurements, and shows which measurements later jobs must repeat. */
    rounds = MIN(rounds, state->rounds_done == 0 ? rounds_per_job : rounds_per_job * MAX_JOBS);
    const RaSubmission *previous = &state->submission;
    guint first_round_id = previous->name ? previous->first_round_id + previous->round_count : 1;
    g_autofree char *name = g_strdup_printf(
        "reproaudit-%.8s-%u", ra_json_get_string(state->header, "pairing"), first_round_id);
    g_autofree char *directory = g_build_filename(study->folder, RA_SLURM_FOLDER, NULL);
    if (strchr(directory, '\\'))
        return ra_fail(error, "%s: Slurm cannot write logs to a path with a backslash", directory);
    if (!ra_folder_make(directory, error))
        return false;

    g_autoptr(GString) plan = g_string_new(NULL);
    ra_json_print(plan, study->plan->document, 0);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), RA_SLURM_PLAN_VARIABLE, g_strchomp(plan->str), TRUE);
    /* The nodes may not share this user's home folder. */
    environment = g_environ_setenv(environment, RA_ADDRESS_KEY_VARIABLE,
                                   ra_addresses_key(study->addresses), TRUE);
    g_autofree char *program = ra_installed_program_path("reproaudit");
    const char *const command[] = {
        program, RA_SLURM_JOB_COMMAND, study->plan->folder, study->folder, name, NULL};
    guint job_count = (rounds + rounds_per_job - 1) / rounds_per_job;
    const RaJobArray array = {name, job_count, directory, command, environment};

    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "submitted", name);
    cJSON_AddNumberToObject(entry, "jobs", job_count);
    cJSON_AddNumberToObject(entry, "rounds", rounds);
    cJSON_AddNumberToObject(entry, "ticket", first_round_id);
    if (!ra_journal_append(study->journal, entry, error))
        return false;
    /* An interrupted sbatch may still have queued the jobs. Continue, so that ra_slurm_collect()
     * cancels them. */
    if (!ra_queue_submit(&study->plan->slurm, &array, error) && !ra_interrupt_signal())
        return false;
    g_clear_error(error);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_JOBS_SUBMITTED,
                                   .name = name,
                                   .jobs = {.submitted = job_count, .rounds = rounds}});
    return true;
}

char *ra_slurm_example_command(const RaStudy *study)
{
    g_autofree char *program = ra_installed_program_path("reproaudit");
    const char *const command[] = {
        program, RA_SLURM_JOB_COMMAND, study->plan->folder, "OUT", "NAME", NULL};
    const RaJobArray array = {"NAME", 1, "OUT/" RA_SLURM_FOLDER, command, NULL};
    g_auto(GStrv) words = ra_queue_sbatch_command(&study->plan->slurm, &array);
    return ra_command_line((const char *const *)words);
}
