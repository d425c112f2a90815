/* reproaudit run: launches a plan, saves the records, and audits, gates or compares them. */
#include "base/json/print.h"
#include "base/os/folder.h"
#include "base/os/output.h"
#include "base/text.h"
#include "cli/run/progress.h"
#include "cli/run/run_comparison.h"
#include "cli/run/run_plan.h"
#include "cli/run/single_run.h"
#include "cli/verdict_output.h"
#include "formats/record/published.h"
#include "formats/record/record.h"
#include "judge/modes/gate.h"
#include "judge/modes/judge.h"
#include "launch/folder.h"
#include "launch/process/interrupt.h"
#include "launch/records/records.h"
#include "launch/runner/dry_run.h"
#include "launch/runner/runner.h"
#include "launch/setup/begin.h"
#include "launch/setup/plugins.h"
#include "record/secrets.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <signal.h>
#include <string.h>

static const char *const executors[] = {
    [RA_EXECUTOR_LOCAL] = "local", [RA_EXECUTOR_SLURM] = "slurm", NULL};

typedef struct {
    RaPlanFlags plan;
    RaVerdictOutput output;
    char *folder;
    char *executor;
    gboolean resume;
    gboolean is_dry_run;
} Options;

static void clear_options(Options *options)
{
    ra_plan_flags_clear(&options->plan);
    ra_verdict_output_clear(&options->output);
    g_free(options->folder);
    g_free(options->executor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    RaPlanFlags *plan = &options->plan;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &options->folder,
         "A new folder for the records, the reports and the logs", "FOLDER"},
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &plan->base,
         "Without a plan: the shell command to time before the change", "COMMAND"},
        {"head", 0, 0, G_OPTION_ARG_FILENAME, &plan->head,
         "Without a plan: the shell command to time after the change", "COMMAND"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->is_dry_run,
         "Print every command, and launch nothing", NULL},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &options->resume,
         "Continue the study in FOLDER, if there is one", NULL},
        {"executor", 0, 0, G_OPTION_ARG_FILENAME, &options->executor,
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
        RA_VERDICT_OUTPUT_FLAGS(&options->output),
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_inputs_parse(command, arguments, flags, &plan->inputs, error))
        return false;
    if (options->executor && ra_text_find(executors, options->executor) < 0)
        return ra_cli_usage_error(command, error, "--executor takes local or slurm");
    guint count = g_strv_length(plan->inputs.paths);
    if (count == 1 ? plan->base || plan->head : count > 1 || !plan->base || !plan->head)
        return ra_cli_usage_error(command, error, "run needs one plan, or --base and --head");
    return options->folder || options->is_dry_run ||
           ra_cli_usage_error(command, error, "run needs --out, a folder for its results");
}

/* -o may name a file in the output folder, but not one that the study itself reads or writes. */
static bool check_report_paths(const Options *options, GError **error)
{
    g_autofree char *folder =
        options->folder ? g_canonicalize_filename(options->folder, NULL) : NULL;
    const char *const inputs[] = {options->plan.inputs.paths[0], options->plan.policy};
    for (char **path = options->output.outputs.paths; path && *path; path++) {
        g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
        const char *rest =
            folder && g_str_has_prefix(absolute, folder) ? absolute + strlen(folder) : "";
        bool is_in_use = *rest == '/' && ra_folder_name_is_data(rest + 1);
        for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
            is_in_use |= inputs[i] && ra_output_same_file(inputs[i], *path);
        if (is_in_use)
            return ra_fail(
                error,
                "%s: the study uses this file, and it would be overwritten. Give -o another name",
                *path);
    }
    return true;
}

/* `planned_rounds` overrides the number in a gate's records, unless it is 0. */
static RaJudgeInput judge_input(const RaStudy *study, const GPtrArray *runs, guint planned_rounds)
{
    return (RaJudgeInput){
        .mode = study->plan->kind == RA_PLAN_GATE ? RA_GATE : RA_AUDIT,
        .runs = (const RaRun *const *)runs->pdata,
        .run_count = runs->len,
        .policy = study->policy,
        .planned_rounds = planned_rounds,
    };
}

static RaVerdict *judge(const RaStudy *study, const GPtrArray *runs, guint planned_rounds)
{
    const RaJudgeInput input = judge_input(study, runs, planned_rounds);
    return ra_judge(&input);
}

static guint next_look(const GPtrArray *runs, void *data)
{
    const RaStudy *study = data;
    g_autoptr(RaVerdict) verdict = judge(study, runs, 0);
    return ra_gate_next_look(verdict, study->plan->rounds);
}

/* An RaEstimator for the progress display. A gate is judged as if it ended now, because between its
 * looks it would ignore the latest rounds. This verdict is only shown, and decides nothing. */
static char *estimate_so_far(void *data)
{
    const RaStudy *study = data;
    g_autoptr(GPtrArray) runs = ra_study_records(study);
    g_autoptr(RaVerdict) verdict =
        judge(study, runs, study->plan->kind == RA_PLAN_GATE ? study->state->rounds_done : 0);
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    if (sorted->len == 0)
        return NULL;
    /* If every quantity passes, show the one with the largest change. */
    const RaAlignedQuantity *shown =
        ra_is_notable(sorted->pdata[0]) ? sorted->pdata[0] : ra_largest_change(sorted);
    RaPhrase interval = ra_phrase_interval(shown);
    return g_strdup_printf(*interval.text ? "%s %s (%s)" : "%s %s%s", shown->name,
                           ra_phrase_change(shown).text, interval.text);
}

/* Writes are atomic, so a file that exists from before a resume is complete, and is not replaced.
 */
static bool save_once(const RaStudy *study, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(study->folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (ra_folder_make(parent, error) && ra_output_write(path, text, error));
}

/* Returns the record as read back from its text, so that judging the file later gives the same
 * verdict. The file itself is never judged, since anyone may have changed it. */
static RaRun *save_record(const RaStudy *study, const RaRun *built, GString *text, GError **error)
{
    g_autoptr(cJSON) record = ra_record_build(built);
    ra_record_add_summary_fields(record, built);
    ra_json_print(g_string_truncate(text, 0), record, RA_MAX_JSON_DEPTH);
    g_autofree char *name = ra_folder_record_name(study->plan, built->id);
    g_autofree char *path = g_build_filename(study->folder, name, NULL);
    g_autoptr(cJSON) saved =
        save_once(study, name, text, error) ? ra_json_parse(text->str, RA_FIRST_LINE, error) : NULL;
    RaRun *run = saved ? ra_record_read(saved, error) : NULL;
    if (run)
        run->path = ra_run_intern(run, path);
    return run;
}

/* Leaves the text of the last record in `last_text`. */
static GPtrArray *save_records(const RaStudy *study, GString *last_text, GError **error)
{
    if (!ra_folder_check_owner(study, study->folder, error))
        return NULL;
    g_autoptr(GPtrArray) built = ra_study_records(study);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    for (guint i = 0; i < built->len; i++) {
        RaRun *run = save_record(study, built->pdata[i], last_text, error);
        if (!run)
            return NULL;
        g_ptr_array_add(runs, run);
    }
    /* As audit and gate do when they read the files. */
    return ra_runs_hide_secrets((RaRun **)runs->pdata, runs->len, error) ? g_steal_pointer(&runs)
                                                                         : NULL;
}

static bool save_reports_once(const RaStudy *study, const RaReportType *type, const void *result,
                              GError **error)
{
    const char *const names[] = {ra_folder_json_report_name(study->plan), "analysis.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(study->folder, names[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !ra_outputs_write_file(type, path, result, error))
            return false;
    }
    return true;
}

static RaExit report_comparison(RaStudy *study, const GPtrArray *runs, const Options *options,
                                GError **error)
{
    g_autoptr(RaComparison) comparison =
        ra_run_comparison(study, runs, options->plan.inputs.title, error);
    if (!comparison) {
        study->has_begun = false; /* --resume would end in the same error, so do not advise it */
        return RA_EXIT_ERROR;
    }
    return save_reports_once(study, &ra_comparison_report, comparison, error)
               ? ra_comparison_output_write(&options->output.outputs, comparison, error)
               : RA_EXIT_ERROR;
}

static RaExit launch_and_judge(RaStudy *study, const Options *options, RaProgress *progress,
                               GError **error)
{
    if (!ra_study_begin(study, options->folder, options->resume, error))
        return RA_EXIT_ERROR;
    bool is_single_run = study->plan->runs->len == 1;
    bool is_comparison = study->plan->kind == RA_PLAN_COMPARE;
    if (!is_single_run)
        progress->estimator = is_comparison ? ra_run_comparison_so_far : estimate_so_far;
    progress->estimator_data = study;
    const RaStoppingRule gate_rule = {next_look, study};
    g_autoptr(GString) policy_text = g_string_new(study->policy_text);
    if (!save_once(study, "policy.json", policy_text, error) ||
        !ra_study_run(study, study->plan->kind == RA_PLAN_GATE ? &gate_rule : NULL, error))
        return RA_EXIT_ERROR;
    ra_progress_erase(progress);
    g_autoptr(GString) record_text = g_string_new(NULL);
    g_autoptr(GPtrArray) runs = save_records(study, record_text, error);
    if (!runs)
        return RA_EXIT_ERROR;
    if (is_single_run)
        return ra_single_run_print(runs->pdata[0], record_text->str, options->output.outputs.format,
                                   error);
    if (is_comparison)
        return report_comparison(study, runs, options, error);
    RaJudgeInput input = judge_input(study, runs, 0);
    input.labels = (const char *const *)options->plan.inputs.labels;
    input.title = options->plan.inputs.title;
    g_autoptr(RaVerdict) verdict = ra_judge(&input);
    return save_reports_once(study, &ra_verdict_report, verdict, error)
               ? ra_verdict_output_write(&options->output, verdict, error)
               : RA_EXIT_ERROR;
}

static RaExit print_commands(const RaStudy *study, GError **error)
{
    g_autoptr(GString) commands = g_string_new(NULL);
    ra_study_list_commands(study, commands);
    return ra_output_write("-", commands, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

/* After an interrupt, the error itself is only a side effect of the signal, so it is replaced. */
static void advise_resume(GError **error)
{
    g_autoptr(GError) cause = g_steal_pointer(error);
    ra_fail(error, "%s. To continue, run the same command with --resume",
            ra_interrupt_signal() ? "interrupted" : cause->message);
}

static RaExit run_plan(const RaPlan *plan, const Options *options, GError **error)
{
    g_auto(RaProgress) progress = {0};
    g_autoptr(RaStudy) study = ra_study_new(plan, ra_progress_listener(&progress), error);
    if (!study)
        return RA_EXIT_ERROR;
    if (options->executor)
        study->executor = (RaExecutor)ra_text_find(executors, options->executor);
    RaExit status = RA_EXIT_ERROR;
    if (ra_study_find_plugins(study, error))
        status = options->is_dry_run ? print_commands(study, error)
                                     : launch_and_judge(study, options, &progress, error);
    if (status != RA_EXIT_ERROR)
        return status;
    (void)ra_secrets_hide_in_error(study->secrets, error);
    if (study->has_begun || ra_interrupt_signal())
        advise_resume(error);
    return RA_EXIT_ERROR;
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    g_autoptr(RaPlan) plan = parse_options(command, arguments, &options, error)
                                 ? ra_plan_from_flags(&options.plan, error)
                                 : NULL;
    if (!plan)
        return RA_EXIT_ERROR;
    RaMode mode = plan->kind == RA_PLAN_GATE ? RA_GATE : RA_AUDIT;
    bool has_valid_output =
        plan->kind == RA_PLAN_COMPARE
            ? ra_run_comparison_check(plan, &options.plan, &options.output, error)
            : ra_verdict_output_check(&options.output, mode, error);
    if (!has_valid_output ||
        !ra_inputs_check_labels(command, &options.plan.inputs, plan->runs->len, error) ||
        !check_report_paths(&options, error))
        return RA_EXIT_ERROR;
    RaExit status = run_plan(plan, &options, error);
    /* Exit by the same signal, so that a calling shell script stops too. */
    if (status == RA_EXIT_ERROR && ra_interrupt_signal()) {
        ra_cli_message("%s", (*error)->message);
        (void)signal(ra_interrupt_signal(), SIG_DFL);
        (void)raise(ra_interrupt_signal());
    }
    return status;
}

const RaCommand ra_command_run = {
    .name = "run",
    .operands = "[PLAN]",
    .summary = "Launch the evaluations in interleaved rounds, then judge or compare them.",
    .examples = "  reproaudit run plan.json --dry-run\n"
                "  reproaudit run plan.json --out results\n"
                "  reproaudit run --base 'old/bench' --head 'new/bench' --out results\n",
    .run = run,
};
