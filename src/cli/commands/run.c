#include "base/json/print.h"
#include "base/os/output.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/reporting.h"
#include "cli/run_plan.h"
#include "formats/record/published.h"
#include "formats/record/record.h"
#include "judge/modes/audit.h"
#include "judge/modes/gate.h"
#include "launch/slurm/slurm.h"
#include "readers/load.h"

#include <signal.h>

static const char *const executors[] = {
    [RA_EXECUTOR_LOCAL] = "local", [RA_EXECUTOR_SLURM] = "slurm", NULL};

typedef struct {
    RaPlanFlags plan;
    RaReporting reporting;
    char *folder;
    char *executor;
    gboolean resumes;
    gboolean is_dry;
} Options;

static void clear_options(Options *options)
{
    ra_plan_flags_clear(&options->plan);
    ra_reporting_clear(&options->reporting);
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
         "With no plan: the shell command before the change", "COMMAND"},
        {"head", 0, 0, G_OPTION_ARG_FILENAME, &plan->head, "And the one after it", "COMMAND"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->is_dry,
         "Print every command, and launch nothing", NULL},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &options->resumes,
         "Go on with the run in FOLDER, if there is one", NULL},
        {"executor", 0, 0, G_OPTION_ARG_FILENAME, &options->executor,
         "Launch here, or in Slurm jobs", "local|slurm"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &plan->rounds, "The most rounds to use", "N"},
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &plan->time_limit,
         "Start no round that would end after this long, such as 30m", "TIME"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &plan->timeout,
         "End a launch that takes longer than this, if not 4h", "TIME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &plan->seed, "For the order of the launches", "N"},
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &plan->policy,
         "The tolerances and rules to judge by", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &plan->tolerance,
         "The default tolerance, if not 2%", "PERCENT"},
        RA_REPORTING_FLAGS(&options->reporting),
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_flags(command, arguments, flags, &plan->operands, error))
        return false;
    if (options->executor && ra_text_find(executors, options->executor) < 0)
        return ra_cli_usage_error(command, error, "--executor takes local or slurm");
    guint count = g_strv_length(plan->operands);
    if (count == 1 ? plan->base || plan->head : count > 1 || !plan->base || !plan->head)
        return ra_cli_usage_error(command, error, "run needs one plan, or --base and --head");
    return options->folder || options->is_dry ||
           ra_cli_usage_error(command, error, "run needs --out, a folder for its results");
}

/* A report may go into the folder, but not over anything that the run itself reads or writes. */
static bool check_report_paths(const Options *options, GError **error)
{
    g_autofree char *folder =
        options->folder ? g_canonicalize_filename(options->folder, NULL) : NULL;
    const char *const inputs[] = {options->plan.operands[0], options->plan.policy};
    for (char **path = options->reporting.paths; path && *path; path++) {
        g_autofree char *whole = g_canonicalize_filename(*path, NULL);
        g_autofree char *parent = g_path_get_dirname(whole);
        g_autofree char *name = g_path_get_basename(whole);
        bool is_taken = g_strcmp0(parent, folder) == 0 &&
                        g_regex_match_simple(
                            "^((base|head|r[0-9]+|policy)\\.json|journal\\.jsonl)$", name, 0, 0);
        for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
            is_taken |= inputs[i] && ra_output_same_file(inputs[i], *path);
        if (is_taken)
            return ra_fail(error, "%s: belongs to the run, and would be overwritten", *path);
    }
    return true;
}

typedef struct {
    const RaPlan *plan;
    const RaPolicy *policy;
} Terms;

static RaVerdict *judge(const Terms *terms, const GPtrArray *runs)
{
    const RaJudgeInput question = {
        .mode = terms->plan->is_gate ? RA_GATE : RA_AUDIT,
        .runs = (const RaRun *const *)runs->pdata,
        .run_count = runs->len,
        .policy = terms->policy,
    };
    return terms->plan->is_gate ? ra_gate(&question) : ra_audit(&question);
}

static guint next_look(const GPtrArray *runs, void *data)
{
    const Terms *terms = data;
    g_autoptr(RaVerdict) verdict = judge(terms, runs);
    return ra_gate_next_look(verdict, terms->plan->rounds);
}

/* Each file appears whole or not at all, so one that is there is left alone. */
static bool keep(const RaStudy *study, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(study->folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || ra_output_write(path, text, error);
}

/* The verdict is of the records as they read back, as any later one will be. */
static GPtrArray *keep_records(const RaStudy *study, GError **error)
{
    g_autoptr(GPtrArray) built = ra_study_records(study);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    for (guint i = 0; i < built->len; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(cJSON) record = ra_record_build(built->pdata[i]);
        ra_record_add_summary_fields(record, built->pdata[i]);
        ra_json_print(text, record, RA_MAX_JSON_DEPTH);
        g_autofree char *name = g_strconcat(((RaRun *)built->pdata[i])->id, ".json", NULL);
        g_autofree char *path = g_build_filename(study->folder, name, NULL);
        RaRun *run =
            keep(study, name, text, error) ? ra_run_load(path, &(RaReadOptions){0}, error) : NULL;
        if (!run)
            return NULL;
        g_ptr_array_add(runs, run);
    }
    return g_steal_pointer(&runs);
}

static bool keep_report(const RaStudy *study, const char *name, RaRenderer *render,
                        const RaVerdict *verdict, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    render(verdict, text);
    return keep(study, name, text, error);
}

/* One run has nothing to be compared with, so its record is the result. */
static RaExit deliver_record(const RaRun *run, GError **error)
{
    g_autofree char *record = ra_text_read(run->path, NULL, error);
    g_autoptr(GString) text = g_string_new(record);
    if (!record || !ra_output_write("-", text, error))
        return RA_EXIT_ERROR;
    return run->failures->len > 0 ? RA_EXIT_UNDECIDED : RA_EXIT_OK;
}

static RaExit carry_out(RaStudy *study, const Options *options, RaProgress *progress,
                        GError **error)
{
    if (!ra_study_begin(study, options->folder, options->resumes, error))
        return RA_EXIT_ERROR;
    g_autoptr(GString) policy_text = g_string_new(study->policy);
    g_autoptr(RaPolicy) policy = ra_policy_parse(study->policy, error);
    Terms terms = {study->plan, policy};
    if (!policy || !keep(study, "policy.json", policy_text, error) ||
        !ra_study_run(study, study->plan->is_gate ? &(RaJudge){next_look, &terms} : NULL, error))
        return RA_EXIT_ERROR;
    ra_progress_clear(progress);
    g_autoptr(GPtrArray) runs = keep_records(study, error);
    if (!runs)
        return RA_EXIT_ERROR;
    if (runs->len == 1)
        return deliver_record(runs->pdata[0], error);
    g_autoptr(RaVerdict) verdict = judge(&terms, runs);
    return keep_report(study, "verdict.json", ra_render_json, verdict, error) &&
                   keep_report(study, "analysis.md", ra_render_markdown, verdict, error)
               ? ra_reporting_deliver(&options->reporting, verdict, error)
               : RA_EXIT_ERROR;
}

static RaExit run_plan(const RaPlan *plan, const Options *options, GError **error)
{
    g_auto(RaProgress) progress = {0};
    g_autoptr(RaStudy) study = ra_study_new(plan, ra_progress_listener(&progress), error);
    if (!study)
        return RA_EXIT_ERROR;
    if (options->executor)
        study->executor = (RaExecutor)ra_text_find(executors, options->executor);
    if (options->is_dry) {
        g_autoptr(GString) commands = g_string_new(NULL);
        ra_study_list_commands(study, commands);
        if (study->executor == RA_EXECUTOR_SLURM)
            ra_slurm_list_command(study, commands);
        return ra_output_write("-", commands, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
    }
    RaExit status = carry_out(study, options, &progress, error);
    if (status == RA_EXIT_ERROR) {
        g_autofree char *message =
            ra_secrets_hide(study->secrets, ra_interruption() ? "interrupted" : (*error)->message);
        g_clear_error(error);
        bool can_go_on = study->has_begun || ra_interruption();
        ra_fail(error, "%s%s", message,
                can_go_on ? ". To go on, run this again with --resume" : "");
    }
    return status;
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    g_autoptr(RaPlan) plan = parse_options(command, arguments, &options, error)
                                 ? ra_plan_from_flags(&options.plan, error)
                                 : NULL;
    if (!plan)
        return RA_EXIT_ERROR;
    options.reporting.mode = plan->is_gate ? RA_GATE : RA_AUDIT;
    if (!ra_reporting_check(&options.reporting, error) || !check_report_paths(&options, error))
        return RA_EXIT_ERROR;
    RaExit status = run_plan(plan, &options, error);
    /* Ending by the signal tells a shell that it too should stop. */
    if (status == RA_EXIT_ERROR && ra_interruption()) {
        ra_cli_tell("%s", (*error)->message);
        (void)signal(ra_interruption(), SIG_DFL);
        (void)raise(ra_interruption());
    }
    return status;
}

const RaCommand ra_command_run = {
    .name = "run",
    .operands = "[PLAN]",
    .summary = "Launch the evaluations in interleaved rounds, then audit or gate them.",
    .examples = "  reproaudit run plan.json --dry-run\n"
                "  reproaudit run plan.json --out results\n"
                "  reproaudit run --base 'old/bench' --head 'new/bench' --out results\n",
    .run = run,
};
