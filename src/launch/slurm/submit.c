#include "launch/slurm/slurm.h"

#include "base/json/print.h"
#include "base/os/command_line.h"
#include "base/os/folder.h"
#include "base/os/own_program.h"
#include "base/text.h"
#include "launch/slurm/queue.h"

#include <string.h>

enum { MOST_JOBS = 1000 }; /* Slurm's usual limit on an array */

bool ra_slurm_submit(RaStudy *study, guint rounds, GError **error)
{
    const RaJournalState *history = study->history;
    guint each = study->plan->slurm.rounds_per_job;
    /* One job comes first: it makes what is made once, and shows what needs repeating. */
    rounds = MIN(rounds, history->rounds_done == 0 ? each : each * MOST_JOBS);
    const cJSON *last = history->submission;
    double ticket =
        last ? ra_json_get_number(last, "ticket") + ra_json_get_number(last, "rounds") : 1;
    g_autofree char *name = g_strdup_printf("reproaudit-%.8s-%.0f",
                                            ra_json_get_string(history->header, "pairing"), ticket);
    g_autofree char *directory = g_build_filename(study->folder, RA_SLURM_FOLDER, NULL);
    if (strchr(directory, '\\'))
        return ra_fail(error, "%s: Slurm cannot write logs to a path with a backslash", directory);
    if (!ra_folder_make(directory, error))
        return false;

    g_autoptr(GString) plan = g_string_new(NULL);
    ra_json_print(plan, study->plan->document, 0);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), RA_SLURM_PLAN_VARIABLE, g_strchomp(plan->str), TRUE);
    g_autofree char *program = ra_own_sibling("reproaudit");
    const char *const command[] = {
        program, RA_SLURM_JOB_COMMAND, study->plan->folder, study->folder, name, NULL};
    const RaArray array = {name, (rounds + each - 1) / each, directory, command, environment};

    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "submitted", name);
    cJSON_AddNumberToObject(entry, "jobs", array.count);
    cJSON_AddNumberToObject(entry, "rounds", rounds);
    cJSON_AddNumberToObject(entry, "ticket", ticket);
    if (!ra_journal_append(study->journal, entry, error))
        return false;
    if (!ra_queue_submit(&study->plan->slurm, &array, error) && !ra_interruption())
        return false;
    g_clear_error(error);
    ra_study_tell(study, RA_EVENT_NOTICE, "submitted %s: %u round%s in %u job%s", name, rounds,
                  rounds == 1 ? "" : "s", array.count, array.count == 1 ? "" : "s");
    return true;
}

void ra_slurm_list_command(const RaStudy *study, GString *out)
{
    g_autofree char *program = ra_own_sibling("reproaudit");
    const char *const command[] = {
        program, RA_SLURM_JOB_COMMAND, study->plan->folder, "OUT", "NAME", NULL};
    const RaArray array = {"NAME", 1, "OUT/" RA_SLURM_FOLDER, command, NULL};
    g_auto(GStrv) words = ra_queue_command(&study->plan->slurm, &array);
    g_autofree char *line = ra_command_line((const char *const *)words);
    g_string_append(out, "# for each array of jobs that run the above\n");
    ra_text_append_visible(out, line);
    g_string_append_c(out, '\n');
}
