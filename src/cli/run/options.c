#include "cli/run/options.h"

#include "base/os/folder.h"
#include "base/os/output.h"
#include "base/text.h"
#include "launch/folder.h"

void ra_run_options_clear(RaRunOptions *options)
{
    ra_plan_flags_clear(&options->plan);
    ra_verdict_output_clear(&options->output);
    ra_bundling_clear(&options->bundling);
    g_free(options->folder);
    g_free(options->build);
    g_free(options->cache);
}

bool ra_run_options_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                          const char *formats, RaRunOptions *options, GError **error)
{
    static const char *const executors[] = {
        [RA_EXECUTOR_LOCAL] = "local", [RA_EXECUTOR_SLURM] = "slurm", NULL};
    RaPlanFlags *plan = &options->plan;
    g_autofree char *executor = NULL;
    const GOptionEntry shared_flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &options->folder,
         "A new folder for the records, the reports and the logs", "FOLDER"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->is_dry_run,
         "Print every command, and launch nothing", NULL},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &options->resume,
         "Continue the study in FOLDER, if there is one", NULL},
        {"executor", 0, 0, G_OPTION_ARG_FILENAME, &executor,
         "Launch on this machine, or in Slurm jobs", "local|slurm"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &plan->rounds, "The maximum number of timed rounds",
         "N"},
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &plan->time_limit,
         "Start no round that would exceed this total, such as 30m", "TIME"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &plan->timeout,
         "Stop a launch that takes longer than this (default 4h)", "TIME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &plan->seed,
         "The seed for the random order of the launches", "N"},
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &plan->policy,
         "The tolerances and rules to judge by", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &plan->tolerance,
         "The tolerance where no rule sets one (default 2%)", "PERCENT"},
        RA_ALLOW_FLAG(&options->output),
        RA_FORMAT_FLAG(&options->output.outputs, formats),
        RA_OUTPUT_FLAG(&options->output.outputs),
        RA_BUNDLE_FLAGS(&options->bundling),
    };
    g_autoptr(GArray) all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; flags->long_name; flags++)
        g_array_append_vals(all, flags, 1);
    g_array_append_vals(all, shared_flags, G_N_ELEMENTS(shared_flags));
    plan->inputs.first_run = G_MAXUINT;
    if (!ra_inputs_parse(command, arguments, &g_array_index(all, GOptionEntry, 0), &plan->inputs,
                         error))
        return false;
    const RaItemOptions *items = &plan->inputs.options.items;
    if (items->id || items->pass_at || items->means)
        return ra_fail(error,
                       "a plan cannot hold --items, --pass-at or --mean. Name the column of items "
                       "question_id, or pass the command's output through reproaudit import");
    int index = executor ? ra_text_find(executors, executor) : RA_EXECUTOR_LOCAL;
    if (index < 0)
        return ra_cli_usage_error(command, error, "--executor takes local or slurm");
    options->executor = (RaExecutor)index;
    return ra_bundling_check(command, &options->bundling, &plan->inputs, error);
}

/* -o may name a file in the output folder, but not one that the study itself reads or writes. */
static bool check_report_path(const RaRunOptions *options, const char *path, GError **error)
{
    const char *const inputs[] = {options->plan.path, options->plan.policy};
    g_autofree char *name = options->folder ? ra_path_within(options->folder, path) : NULL;
    bool is_in_use = name && ra_folder_name_is_data(name);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        is_in_use |= inputs[i] && ra_output_same_file(inputs[i], path);
    return !is_in_use ||
           ra_fail(
               error,
               "%s: the study uses this file, and it would be overwritten. Give -o another name",
               path);
}

bool ra_run_options_check(const RaCommand *command, const RaRunOptions *options, GError **error)
{
    if (!options->folder && !options->is_dry_run)
        return ra_cli_usage_error(command, error, "%s needs --out, a folder for its results",
                                  command->name);
    for (char **path = options->output.outputs.paths; path && *path; path++)
        if (!check_report_path(options, *path, error))
            return false;
    const char *bundle = options->bundling.folder;
    if (!bundle || !options->folder)
        return true;
    if (ra_path_is_within(bundle, options->folder) && ra_path_is_within(options->folder, bundle))
        return ra_cli_usage_error(command, error, "--bundle and --out need different folders");
    /* A finished study writes the same bundle again, which is harmless. */
    return options->resume || !ra_bundle_folder_has(bundle, RA_BUNDLE_MANIFEST) ||
           ra_fail(error, "%s: already has a bundle. Move it away, or name another folder", bundle);
}
