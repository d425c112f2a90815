#include "cli/judging.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/reporting.h"
#include "policy/freeze.h"

RaPolicy *ra_cli_load_policy(const char *path, const RaInputs *inputs, GError **error)
{
    if (!path)
        return ra_policy_default();
    if (g_str_equal(path, "-") && g_strv_contains((const char *const *)inputs->paths, "-")) {
        ra_fail(error, "the policy and a run cannot both be -");
        return NULL;
    }
    /* --encoding is for the runs. A policy that freeze wrote is UTF-8 whatever they are. */
    g_autofree char *text = ra_text_read(path, NULL, error);
    RaPolicy *policy = text ? ra_policy_parse(text, error) : NULL;
    if (!policy)
        ra_fail_at(error, "%s", ra_text_file_label(path));
    return policy;
}

typedef struct {
    RaReporting reporting;
    RaInputs inputs;
    int rounds;
    gboolean interleaved;
    char *policy;
    char *tolerance;
} Options;

static void clear_options(Options *options)
{
    ra_reporting_clear(&options->reporting);
    ra_inputs_clear(&options->inputs);
    g_free(options->policy);
    g_free(options->tolerance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    const GOptionEntry flags[] = {
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &options->policy,
         "The tolerances and rules to judge by", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options->tolerance,
         "The default tolerance, if not 2%", "PERCENT"},
        RA_REPORTING_FLAGS(&options->reporting),
        /* For an audit, the list ends here. */
        {options->reporting.mode == RA_GATE ? "rounds" : NULL, 0, 0, G_OPTION_ARG_INT,
         &options->rounds, "The most rounds planned, if you gate again as they come in", "N"},
        {"interleaved", 0, 0, G_OPTION_ARG_NONE, &options->interleaved,
         "The runs took turns, in random order within each round", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse(command, arguments, flags, &options->inputs, error))
        return false;
    if (options->rounds < 0)
        return ra_fail(error, "--rounds: expected a number of rounds, found %d", options->rounds);
    for (char **path = options->reporting.paths; path && *path; path++) {
        if (!ra_inputs_protect(&options->inputs, *path, error))
            return false;
        if (options->policy && ra_output_same_file(options->policy, *path))
            return ra_fail(error, "%s: is also the policy, and would be overwritten", *path);
    }
    return ra_reporting_check(&options->reporting, error);
}

static RaPolicy *load_policy(const Options *options, GError **error)
{
    g_autoptr(RaPolicy) policy = ra_cli_load_policy(options->policy, &options->inputs, error);
    if (!policy || !options->tolerance)
        return g_steal_pointer(&policy);
    if (policy->seal != RA_SEAL_NONE)
        ra_fail(error, "%s: is frozen, so --tolerance cannot change it",
                ra_text_file_label(options->policy));
    else if (!ra_policy_set_tolerance(policy, options->tolerance, error))
        ra_fail_at(error, "--tolerance");
    else
        return g_steal_pointer(&policy);
    return NULL;
}

RaExit ra_cli_judge(const RaCommand *command, char **arguments, const RaJudging *judging,
                    GError **error)
{
    g_auto(Options) options = {.reporting.mode = judging->mode};
    if (!parse_options(command, arguments, &options, error))
        return RA_EXIT_ERROR;
    guint count = g_strv_length(options.inputs.paths);
    if (count < 2 || count > judging->most_runs) {
        ra_cli_usage_error(command, error, "%s %s", command->name, judging->operand_rule);
        return RA_EXIT_ERROR;
    }
    g_autoptr(RaPolicy) policy = load_policy(&options, error);
    g_autoptr(GPtrArray) runs = policy ? ra_inputs_load(&options.inputs, error) : NULL;
    if (!runs)
        return RA_EXIT_ERROR;
    const RaQuestion question = {judging->mode,
                                 (const RaRun *const *)runs->pdata,
                                 runs->len,
                                 policy,
                                 (guint)options.rounds,
                                 options.interleaved};
    g_autoptr(RaVerdict) verdict = judging->judge(&question);
    return ra_reporting_deliver(&options.reporting, verdict, error);
}
