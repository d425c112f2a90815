#include "launch/slurm/queue.h"

#include "base/os/command_line.h"
#include "base/text.h"

/* Returns the command's standard output. */
static char *run_command(const char *const *command, char **environment, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *error_output = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &error_output, &status, error))
        return NULL;
    if (ra_command_check_status(status, NULL))
        return g_steal_pointer(&output);
    g_autofree char *line = ra_text_shorten(g_strdelimit(g_strstrip(error_output), "\n", ' '), 500);
    ra_fail(error, "%s failed: %s", command[0], line);
    return NULL;
}

/* Unsets variables such as SQUEUE_PARTITION, which would filter out the study's jobs. */
static char *run_without_filters(const char *const *command, GError **error)
{
    g_auto(GStrv) names = g_listenv();
    g_auto(GStrv) environment = g_get_environ();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            environment = g_environ_unsetenv(environment, *name);
    return run_command(command, environment, error);
}

char **ra_queue_sbatch_command(const RaSlurmOptions *options, const RaJobArray *array)
{
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, g_strdup("sbatch"));
    g_ptr_array_add(words, g_strdup("--nodes=1"));
    if (options->partition)
        g_ptr_array_add(words, g_strconcat("--partition=", options->partition, NULL));
    if (options->gpus > 0)
        g_ptr_array_add(words, g_strdup_printf("--gres=gpu:%u", options->gpus));
    if (options->cpus > 0)
        g_ptr_array_add(words, g_strdup_printf("--cpus-per-task=%u", options->cpus));
    if (options->time)
        g_ptr_array_add(words, g_strconcat("--time=", options->time, NULL));
    for (guint i = 0; i < options->args->len; i++)
        g_ptr_array_add(words, g_strdup(options->args->pdata[i]));
    /* The runner depends on the flags below. They come last, so that they override the plan's. */
    g_autofree char *line = ra_command_line(array->command);
    g_autofree char *limit = g_strdup_printf("%%%u", options->at_once);
    g_ptr_array_add(words, g_strdup_printf("--array=0-%u%s", array->count - 1,
                                           options->at_once > 0 ? limit : ""));
    g_ptr_array_add(words, g_strconcat("--job-name=", array->name, NULL));
    g_ptr_array_add(words, g_strconcat("--chdir=", array->directory, NULL));
    g_autoptr(GString) directory = g_string_new(array->directory);
    g_string_replace(directory, "%", "%%", 0);
    g_ptr_array_add(words,
                    g_strconcat("--output=", directory->str, "/", array->name, "-%a.log", NULL));
    g_ptr_array_add(words, g_strdup("--no-requeue"));
    g_ptr_array_add(words, g_strdup("--export=ALL"));
    g_ptr_array_add(words, g_strconcat("--wrap=exec ", line, NULL));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

bool ra_queue_submit(const RaSlurmOptions *options, const RaJobArray *array, GError **error)
{
    g_auto(GStrv) command = ra_queue_sbatch_command(options, array);
    g_autofree char *output = run_command((const char *const *)command, array->environment, error);
    return output;
}

GPtrArray *ra_queue_states(const char *name, guint count, GError **error)
{
    g_autofree char *output = run_without_filters(
        (const char *[]){"squeue", "--all", "--array", "--noheader", "--states=all",
                         "--format=%K %T", "--name", name, NULL},
        error);
    if (!output)
        return NULL;
    GPtrArray *states = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(states, (int)count);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *state = NULL;
        guint64 index = g_ascii_strtoull(*line, &state, 10);
        if (state > *line && *state == ' ' && index < count && !states->pdata[index])
            states->pdata[index] = g_strdup(g_strstrip(state));
    }
    return states;
}

bool ra_queue_has_ended(const char *state)
{
    static const char *const final_states[] = {
        "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE",      "FAILED", "NODE_FAIL",
        "PREEMPTED", "REVOKED",   "TIMEOUT",   "OUT_OF_MEMORY", NULL};
    return !state || g_strv_contains(final_states, state);
}

bool ra_queue_cancel(const char *name, GError **error)
{
    g_autofree char *output =
        run_without_filters((const char *[]){"scancel", "--name", name, NULL}, error);
    return output;
}
