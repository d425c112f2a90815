#include "cli/judging.h"

#include "base/output.h"
#include "base/text.h"
#include "policy/freeze.h"
#include "report/report.h"

#include <string.h>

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
    RaMode mode;
    RaInputs inputs;
    int rounds;
    gboolean interleaved;
    char *policy;
    char *tolerance;
    char *format;
    char **allowed;
    char **outputs;
} Options;

static void clear_options(Options *options)
{
    ra_inputs_clear(&options->inputs);
    g_free(options->policy);
    g_free(options->tolerance);
    g_free(options->format);
    g_strfreev(options->allowed);
    g_strfreev(options->outputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool check_allowed(const Options *options, GError **error)
{
    const char *words[RA_PASS + 2] = {0};
    for (guint decision = 0, count = 0; decision <= RA_PASS; decision++)
        if (ra_text_find(words, ra_decision_word(options->mode, decision)) < 0)
            words[count++] = ra_decision_word(options->mode, decision);
    g_autofree char *choices = ra_text_choices(words);
    for (char **word = options->allowed; word && *word; word++)
        if (ra_text_find(words, *word) < 0)
            return ra_fail(error, "--allow: expected %s, found \"%s\"", choices, *word);
    return true;
}

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    const GOptionEntry flags[] = {
        {"policy", 0, 0, G_OPTION_ARG_FILENAME, &options->policy,
         "The tolerances and rules to judge by", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options->tolerance,
         "The default tolerance, if not 2%", "PERCENT"},
        {"allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->allowed,
         "Exit with 0 for this decision too; may repeat", "DECISION"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format, "Print md, json, csv or junit",
         "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->outputs,
         "Write a report in the format of its extension; may repeat", "FILE"},
        /* For an audit, the list ends here. */
        {options->mode == RA_GATE ? "rounds" : NULL, 0, 0, G_OPTION_ARG_INT, &options->rounds,
         "The most rounds planned, if you gate again as they come in", "N"},
        {"interleaved", 0, 0, G_OPTION_ARG_NONE, &options->interleaved,
         "The runs took turns, in random order within each round", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse(command, arguments, flags, &options->inputs, error))
        return false;
    if (options->rounds < 0)
        return ra_fail(error, "--rounds: expected a number of rounds, found %d", options->rounds);
    return check_allowed(options, error);
}

typedef struct {
    const char *path;
    RaRenderer *render;
} Output;

static void render_summary(const RaVerdict *verdict, GString *out)
{
    g_string_append_printf(out, "%s: ", ra_decision_word(verdict->mode, verdict->decision));
    ra_text_append_visible(out, verdict->reason);
    g_string_append_c(out, '\n');
}

static RaRenderer *renderer_for(const char *path, RaRenderer *chosen, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    RaRenderer *render = dot ? ra_renderer_for_extension(dot + 1) : NULL;
    if (render || chosen)
        return render ? render : chosen;
    if (dot)
        ra_fail(error, "%s: there is no format for the extension %s. Name one with --format", path,
                dot);
    return dot ? NULL : ra_render_markdown;
}

/* Files come first. With -o and no --format, standard output gets only the decision. */
static bool plan_outputs(const Options *options, GArray *outputs, GError **error)
{
    RaRenderer *chosen = options->format ? ra_renderer_named(options->format, error) : NULL;
    if (options->format && !chosen)
        return ra_fail_at(error, "--format");
    bool has_stdout = false;
    for (char **path = options->outputs; path && *path; path++) {
        Output output = {*path, renderer_for(*path, chosen, error)};
        if (!output.render || !ra_inputs_protect(&options->inputs, *path, error))
            return false;
        if (options->policy && ra_output_same_file(options->policy, *path))
            return ra_fail(error, "%s: is also the policy, and would be overwritten", *path);
        has_stdout |= g_str_equal(*path, "-") || g_str_equal(*path, "/dev/stdout");
        g_array_append_val(outputs, output);
    }
    Output terminal = {"-", chosen             ? chosen
                            : outputs->len > 0 ? render_summary
                                               : ra_render_markdown};
    if (!has_stdout)
        g_array_append_val(outputs, terminal);
    return true;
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

static bool write_outputs(const RaVerdict *verdict, const GArray *outputs, GError **error)
{
    for (guint i = 0; i < outputs->len; i++) {
        Output output = g_array_index(outputs, Output, i);
        g_autoptr(GString) text = g_string_new(NULL);
        output.render(verdict, text);
        if (!ra_output_write(output.path, text, error))
            return false;
    }
    return true;
}

static RaExit exit_code(const RaVerdict *verdict, char **allowed)
{
    static const RaExit codes[] = {
        [RA_INCOMPARABLE] = RA_EXIT_UNDECIDED, [RA_DIVERGED] = RA_EXIT_CHANGED,
        [RA_SHIFTED] = RA_EXIT_CHANGED,        [RA_INCOMPLETE] = RA_EXIT_UNDECIDED,
        [RA_CAPABILITY_GAP] = RA_EXIT_GAP,     [RA_PASS] = RA_EXIT_OK,
    };
    bool is_allowed =
        allowed && g_strv_contains((const char *const *)allowed,
                                   ra_decision_word(verdict->mode, verdict->decision));
    return is_allowed ? RA_EXIT_OK : codes[verdict->decision];
}

RaExit ra_cli_judge(const RaCommand *command, char **arguments, const RaJudging *judging,
                    GError **error)
{
    g_auto(Options) options = {.mode = judging->mode};
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Output));
    if (!parse_options(command, arguments, &options, error) ||
        !plan_outputs(&options, outputs, error))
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
    return write_outputs(verdict, outputs, error) ? exit_code(verdict, options.allowed)
                                                  : RA_EXIT_ERROR;
}
