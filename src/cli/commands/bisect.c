/* reproaudit bisect: finds the first commit at which a quantity got worse. */
#include "cli/bisect/steps.h"
#include "plan/revisions.h"
#include "report/bisect/report.h"

/* A step that is decided stops early, so a high limit costs little. */
enum { DEFAULT_ROUNDS = 256 };

static RaBlock *build_page(const void *bisection, RaMedium medium)
{
    return ra_bisection_page(bisection, medium);
}

static void write_json(const void *bisection, GString *out)
{
    ra_bisection_write_json(bisection, out);
}

static const RaReportType report_type = {.page = build_page, .json = write_json};

static bool parse_options(const RaCommand *command, char **arguments, RaRunOptions *options,
                          GError **error)
{
    const GOptionEntry flags[] = {RA_REVISION_FLAGS(options), G_OPTION_ENTRY_NULL};
    if (!ra_run_options_parse(command, arguments, flags, "text|md|json|html", options, error))
        return false;
    const RaInputs *inputs = &options->plan.inputs;
    if (!inputs->paths[0] || g_strv_length(inputs->paths) + (options->plan.command != NULL) != 2)
        return ra_cli_usage_error(command, error,
                                  "bisect needs GOOD..BAD, and one plan or --command");
    if (inputs->labels)
        return ra_cli_usage_error(command, error,
                                  "--label: a bisection names its runs after their commits");
    options->plan.path = inputs->paths[1];
    options->output.outputs.title = inputs->title;
    return ra_run_options_check(command, options, error) &&
           ra_decision_output_check(&options->output, &report_type, RA_GATE, error);
}

static bool check_plan_and_range(const RaRunOptions *options, RaRevisionPlan *revisions,
                                 GError **error)
{
    for (guint side = 0; options->plan.path && ra_gate_sides[side]; side++)
        if (cJSON_GetArraySize(ra_plan_side(revisions->document, side)) > 0)
            return ra_fail(
                error,
                "%s: gate: %s: in a bisection the sides may differ only in their commit. "
                "Remove \"gate\"",
                options->plan.path, ra_gate_sides[side]);
    const RaCommitRange *range = &revisions->range;
    const char *text = options->plan.inputs.paths[0];
    if (g_str_equal(range->first, range->last))
        return ra_fail(error, "%s: both ends are the same commit. Give GOOD..BAD", text);
    if (ra_repository_is_ancestor(revisions->repository, range->first, range->last))
        return true;
    return ra_fail(error, "%s: the good commit is not an ancestor of the bad one. %s", text,
                   ra_repository_is_ancestor(revisions->repository, range->last, range->first)
                       ? "Give the older commit first"
                       : "To start where they diverged, write three dots");
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(RaRunOptions) options = {0};
    g_autoptr(RaRevisionPlan) revisions =
        parse_options(command, arguments, &options, error)
            ? ra_revision_plan_from_flags(&options, options.plan.inputs.paths[0], error)
            : NULL;
    if (!revisions || !check_plan_and_range(&options, revisions, error))
        return RA_EXIT_ERROR;
    if (options.is_dry_run)
        return ra_revision_plan_print(revisions, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
    if (!ra_json_get(revisions->document, "rounds"))
        cJSON_AddNumberToObject(revisions->document, "rounds", DEFAULT_ROUNDS);
    g_auto(RaBisector) bisector = {.options = &options, .revisions = revisions};
    if (!ra_bisector_run(&bisector, error) ||
        !ra_save_reports_once(options.folder, "bisection.json", &report_type, bisector.bisection,
                              error) ||
        !ra_bisector_bundle(&bisector, error) ||
        !ra_outputs_write(&options.output.outputs, bisector.bisection, error))
        return ra_end_launching(RA_EXIT_ERROR, bisector.has_begun, error);
    return ra_decision_exit_code(&options.output, RA_GATE,
                                 ra_bisection_decision(bisector.bisection));
}

const RaCommand ra_command_bisect = {
    .name = "bisect",
    .operands = "GOOD..BAD [PLAN]",
    .summary = "Which commit made it worse?",
    .examples = "  reproaudit bisect v1.2..HEAD --build make --command ./bench --out search\n"
                "  reproaudit bisect v1.2..HEAD --build make plan.json --only 'tg*' --out search\n",
    .run = run,
};
