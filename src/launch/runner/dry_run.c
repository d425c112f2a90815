#include "launch/runner/dry_run.h"

#include "base/os/command_line.h"
#include "base/text.h"
#include "launch/slurm/slurm.h"

static void append_line(const RaStudy *study, const char *line, GString *out)
{
    g_autofree char *redacted = ra_secrets_hide(study->secrets, line);
    ra_text_append_visible(out, redacted);
    g_string_append_c(out, '\n');
}

static void append_lines(const RaStudy *study, const GPtrArray *lines, GString *out)
{
    for (guint i = 0; i < lines->len; i++)
        append_line(study, lines->pdata[i], out);
}

void ra_study_list_commands(const RaStudy *study, GString *out)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        g_autoptr(GPtrArray) preparation = ra_task_commands(task, "preparation");
        if (preparation->len > 0 && ra_tasks_first_in_block(study->tasks, i) == task) {
            g_string_append_printf(out, "# before %s, unless it is in the cache\n",
                                   task->record_key);
            append_lines(study, preparation, out);
        }
        g_autoptr(GPtrArray) commands = ra_task_commands(task, "commands");
        if (commands->len == 0)
            g_ptr_array_add(commands, ra_command_line((const char *[]){task->plugin, NULL}));
        g_string_append_printf(out, "# %s\n", task->label);
        append_lines(study, commands, out);
    }
    if (study->executor == RA_EXECUTOR_SLURM) {
        g_autofree char *sbatch = ra_slurm_example_command(study);
        g_string_append(out, "# for each array of jobs that run the above\n");
        append_line(study, sbatch, out);
    }
}
