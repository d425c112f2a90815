#include "base/instant.h"
#include "base/os/output.h"
#include "base/text.h"
#include "cli/judging.h"
#include "judge/modes/pilots.h"

typedef struct {
    RaInputs inputs;
    char *policy;
    char *tolerance;
    char *output;
    gboolean widen;
} Options;

static void clear_options(Options *options)
{
    ra_inputs_clear(&options->inputs);
    g_free(options->policy);
    g_free(options->tolerance);
    g_free(options->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

/* Only a regular file can be looked at first and read again afterwards. */
static bool is_policy(const char *path)
{
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? ra_text_read(path, NULL, NULL) : NULL;
    g_autoptr(cJSON) document = text ? ra_json_parse(text, 1, NULL) : NULL;
    return document && ra_policy_recognise(document);
}

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    const GOptionEntry flags[] = {
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &options->policy, "Start from this policy", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options->tolerance,
         "The default tolerance, if not 2%", "PERCENT"},
        {"widen", 0, 0, G_OPTION_ARG_NONE, &options->widen,
         "Replace each tolerance that the rig cannot hold with one that it can", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Write the policy to FILE",
         "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse(command, arguments, flags, &options->inputs, error))
        return false;
    char **paths = options->inputs.paths;
    if (!options->policy && paths[0] && !paths[1] && is_policy(paths[0]))
        options->policy = g_steal_pointer(&paths[0]);
    if (!paths[0] && !options->policy && !options->tolerance)
        return ra_cli_usage_error(command, error,
                                  "freeze needs pilot runs, a policy or --tolerance");
    if (!paths[0] && options->widen)
        return ra_cli_usage_error(command, error, "--widen needs pilot runs");
    return !options->output || ra_inputs_protect(&options->inputs, options->output, error);
}

static bool freeze(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    if (!parse_options(command, arguments, &options, error))
        return false;
    g_autoptr(RaPolicy) policy = ra_cli_load_policy(options.policy, &options.inputs, error);
    if (!policy)
        return false;
    if (options.tolerance && !ra_policy_set_tolerance(policy, options.tolerance, error))
        return ra_fail_at(error, "--tolerance");
    g_autoptr(GPtrArray) runs = ra_inputs_load(&options.inputs, error);
    if (!runs)
        return false;

    g_autoptr(RaPilotReport) report = NULL;
    if (runs->len > 0) {
        g_autoptr(RaPolicy) earlier = policy;
        policy = ra_policy_without_pilots(earlier);
        report = ra_study_pilots((const RaRun *const *)runs->pdata, runs->len, policy,
                                 options.widen, error);
        if (!report)
            return false;
    }
    g_autofree char *now = ra_instant_now();
    g_autoptr(GString) text = g_string_new(NULL);
    ra_policy_freeze(policy, report ? &report->study : NULL, now, text);
    if (!ra_output_write(options.output ? options.output : "-", text, error))
        return false;
    for (guint i = 0; report && i < report->warnings->len; i++)
        ra_cli_tell("warning: %s", (const char *)report->warnings->pdata[i]);
    return true;
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    return freeze(command, arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_freeze = {
    .name = "freeze",
    .operands = "[PILOT-RUN... | POLICY]",
    .summary = "Fix the tolerances, and the noise seen in pilot runs, before the runs that count.",
    .examples = "  reproaudit freeze pilot-*.json --tolerance 5% -o policy.json\n"
                "  reproaudit freeze policy.json -o policy.json\n",
    .run = run,
};
