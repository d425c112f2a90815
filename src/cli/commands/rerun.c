/* reproaudit rerun: repeats a published study from its bundle, and judges whether it reproduced. */
#include "judge/rerun/rerun.h"
#include "base/os/output.h"
#include "cli/rerun/consent.h"
#include "cli/rerun/source.h"
#include "cli/run/revision_plan.h"
#include "cli/run/study_run.h"
#include "report/rerun/report.h"

#include <stdio.h>

static RaBlock *build_page(const void *reproduction, RaMedium medium)
{
    return ra_rerun_page(reproduction, medium);
}

static void write_json(const void *reproduction, GString *out)
{
    ra_rerun_write_json(reproduction, out);
}

static const RaReportType report_type = {.page = build_page, .json = write_json};

typedef struct {
    RaRunOptions run;
    RaSearch search;
    gboolean has_consent;
} Options;

static void clear_options(Options *options)
{
    ra_run_options_clear(&options->run);
    g_strfreev(options->search.folders);
    g_strfreev(options->search.mappings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    const GOptionEntry flags[] = {
        {"yes", 0, 0, G_OPTION_ARG_NONE, &options->has_consent,
         "Launch the bundle's commands without asking", NULL},
        {"search", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->search.folders,
         "Look for the models and data in this folder, by their hashes; may repeat", "FOLDER"},
        {"map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->search.mappings,
         "Use your own file, folder or value for one in the plan; may repeat", "PUBLISHED=YOURS"},
        G_OPTION_ENTRY_NULL,
    };
    RaRunOptions *run = &options->run;
    if (!ra_run_options_parse(command, arguments, flags, "text|md|json|html", run, error))
        return false;
    if (g_strv_length(run->plan.inputs.paths) != 1)
        return ra_cli_usage_error(command, error, "rerun needs the folder of one bundle");
    options->search.bundle = run->plan.inputs.paths[0];
    run->output.outputs.title = run->plan.inputs.title;
    return ra_run_options_check(command, run, error) &&
           ra_decision_output_check(&run->output, &report_type, RA_AUDIT, error);
}

/* A plan of another kind than the published results could not be judged against them. */
static bool check_fits_bundle(const RaPlan *plan, const RaBundle *bundle, GError **error)
{
    const RaBundleManifest *manifest = bundle->manifest;
    RaPlanKind kind = manifest->is_comparison     ? RA_PLAN_COMPARE
                      : manifest->mode == RA_GATE ? RA_PLAN_GATE
                                                  : RA_PLAN_AUDIT;
    return (plan->kind == kind && plan->runs->len == bundle->runs->len) ||
           ra_fail(error,
                   RA_BUNDLE_PLAN " is not the plan of the bundle's records: it has other runs");
}

static RaPlan *build_revisions(const RaRerunSource *source, const RaRunOptions *options,
                               GError **error)
{
    RaPublishedRevisions ends = source->published->revisions;
    ends.build = source->workspace->build;
    g_autoptr(RaRevisionPlan) revisions =
        ra_revision_plan_from_bundle(options, &ends, cJSON_Duplicate(source->workspace->plan, true),
                                     source->workspace->folder, error);
    return revisions && ra_revision_plan_build_ends(revisions, error)
               ? ra_revision_plan_gate(revisions, revisions->document, ends.base, ends.head, error)
               : NULL;
}

static RaExit judge_and_report(const RaBundle *bundle, const RaStudyRun *run,
                               const RaRunOptions *options, GError **error)
{
    const RaRerunInput input = {
        .published = {(const RaRun *const *)bundle->runs->pdata, bundle->verdict,
                      bundle->comparison},
        .repeated = {(const RaRun *const *)run->runs->pdata, run->verdict, run->comparison},
        .run_count = run->runs->len,
        .policy = run->study->policy,
    };
    g_autoptr(RaReproduction) reproduction = ra_judge_rerun(&input);
    return ra_save_reports_once(options->folder, "rerun.json", &report_type, reproduction, error) &&
                   ra_outputs_write(&options->output.outputs, reproduction, error)
               ? ra_decision_exit_code(&options->output, RA_AUDIT, reproduction->decision)
               : RA_EXIT_ERROR;
}

static RaExit launch(const RaCommand *command, const RaRerunSource *source,
                     const RaRunOptions *options, GError **error)
{
    const RaBundle *bundle = source->verification->bundle;
    const RaWorkspace *workspace = source->workspace;
    const RaPublishedRevisions *revisions =
        source->published->revisions.base ? &source->published->revisions : NULL;
    if (!ra_inputs_check_labels(command, &options->plan.inputs, bundle->runs->len, error) ||
        !ra_rerun_source_unpack(source, options->folder, error))
        return RA_EXIT_ERROR;
    g_autoptr(RaPlan) plan =
        revisions ? build_revisions(source, options, error)
                  : ra_plan_flags_parse(&options->plan, cJSON_Duplicate(workspace->plan, true),
                                        workspace->folder, error);
    g_autofree char *folder = g_build_filename(options->folder, "study", NULL);
    g_auto(RaStudyRun) run = {0};
    bool ok = plan && check_fits_bundle(plan, bundle, error) &&
              ra_study_run_set_up(&run, plan, options, error) &&
              ra_study_run_finish(&run, folder, options->resume, error) &&
              ra_study_run_bundle(&run, options, revisions, error);
    return ra_end_launching(ok ? judge_and_report(bundle, &run, options, error) : RA_EXIT_ERROR,
                            ra_study_run_can_resume(&run), error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    g_auto(RaRerunSource) source = {0};
    if (!parse_options(command, arguments, &options, error) ||
        !ra_rerun_source_open(&source, &options.search,
                              options.run.folder ? options.run.folder : "OUT", error) ||
        !ra_plan_flags_override(&options.run.plan, source.workspace->plan, error))
        return RA_EXIT_ERROR;
    g_autoptr(GString) description = g_string_new(NULL);
    ra_describe_rerun(source.published, source.workspace, description);
    if (options.run.is_dry_run)
        return ra_output_write("-", description, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
    (void)fputs(description->str, stderr);
    return ra_check_nothing_is_lacking(source.published, source.workspace, error) &&
                   (options.has_consent || ra_ask_for_consent(error))
               ? launch(command, &source, &options.run, error)
               : RA_EXIT_ERROR;
}

const RaCommand ra_command_rerun = {
    .name = "rerun",
    .operands = "BUNDLE",
    .summary = "Repeat a published study. Do its results and conclusions hold?",
    .examples = "  reproaudit rerun downloaded/study --dry-run\n"
                "  reproaudit rerun downloaded/study --search ~/models --out again\n",
    .run = run,
};
