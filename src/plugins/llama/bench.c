/* reproaudit-plugin-llama-bench: measures the speed of prompt processing and of generation. */
#include "base/number.h"
#include "plugins/llama/llama.h"

typedef struct {
    guint prompt;
    guint generate;
    guint repetitions;
    bool has_short_names;
} Job;

static GPtrArray *build_command(const RaRequest *request, Job *job, GError **error)
{
    static const char *const reserved[] = {
        "-p", "--n-prompt", "-n", "--n-gen", "-r", "--repetitions", "-o", "--output", NULL};
    *job = (Job){.prompt = 512, .generate = 128, .repetitions = 5};
    const cJSON *settings = request->settings;
    if (!ra_json_read_count(settings, "prompt", 0, G_MAXINT, &job->prompt, error) ||
        !ra_json_read_count(settings, "generate", 0, G_MAXINT, &job->generate, error) ||
        !ra_json_read_count(settings, "repetitions", 1, G_MAXINT, &job->repetitions, error) ||
        !ra_json_read_bool(settings, "short_names", &job->has_short_names, error))
        return NULL;
    g_autoptr(GPtrArray) command = ra_llama_command(request, "llama-bench", request->model, error);
    if (!command)
        return NULL;
    ra_command_add(command, "-p", ra_number_exact(job->prompt).text, "-n",
                   ra_number_exact(job->generate).text, "-r",
                   ra_number_exact(job->repetitions).text, "-o", "json", NULL);
    return ra_llama_add_args(command, request, reserved, error) ? g_steal_pointer(&command) : NULL;
}

static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    Job job;
    g_autoptr(GPtrArray) command = build_command(request, &job, error);
    if (!command)
        return false;
    ra_answer_add_command(answer, "commands", command);
    return ra_llama_add_inputs(command, request->model, answer, error);
}

/* The quantity's name as the llama-bench reader spells it, such as pp512_tps. */
static char *test_name(const char *prefix, guint tokens)
{
    return g_strdup_printf("%s%u_tps", prefix, tokens);
}

static bool check_test(const RaRun *run, const char *prefix, guint tokens, guint repetitions,
                       GError **error)
{
    g_autofree char *test = test_name(prefix, tokens);
    bool is_found = false;
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        if (!g_str_equal(quantity->base_name, test) || ra_quantity_launch_count(quantity) == 0)
            continue;
        is_found = true;
        guint samples = MAX(ra_quantity_launch(quantity, 0)->within.count, 1);
        if (samples != repetitions)
            return ra_fail(error, "%s has %u samples, but %u were requested", test, samples,
                           repetitions);
    }
    return is_found || tokens == 0 || ra_fail(error, "llama-bench did not measure %s", test);
}

/* Reports pp_tps and pp_tokens in place of pp512_tps, and likewise for tg. */
static bool report_with_short_names(const Job *job, const RaRun *run, cJSON *answer, GError **error)
{
    if (run->quantities->len != (guint)(job->prompt > 0) + (job->generate > 0))
        return ra_fail(error, "with short_names, the args may not add tests");
    ra_llama_copy_to_answer(run, answer);
    ra_llama_remove_results(answer);
    cJSON *results = ra_answer_object(answer, "results");
    g_autofree char *prompt_test = test_name("pp", job->prompt);
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        const RaLaunch *launch = ra_quantity_launch(quantity, 0);
        bool is_prompt = g_str_equal(quantity->base_name, prompt_test);
        cJSON_AddNumberToObject(results, is_prompt ? "pp_tokens" : "tg_tokens",
                                is_prompt ? job->prompt : job->generate);
        cJSON_AddItemToObject(
            results, is_prompt ? "pp_tps" : "tg_tps",
            launch->samples ? cJSON_CreateDoubleArray(launch->samples, (int)launch->within.count)
                            : cJSON_CreateNumber(launch->value));
    }
    return true;
}

static bool launch(const RaRequest *request, cJSON *answer, GError **error)
{
    Job job;
    g_autoptr(GPtrArray) command = build_command(request, &job, error);
    g_autofree char *output = g_build_filename(request->folder, "llama-bench.json", NULL);
    g_autoptr(RaRun) run =
        command ? ra_llama_run(request, command, output, NULL, answer, error) : NULL;
    if (!run || !check_test(run, "pp", job.prompt, job.repetitions, error) ||
        !check_test(run, "tg", job.generate, job.repetitions, error))
        return false;
    if (job.has_short_names)
        return report_with_short_names(&job, run, answer, error);
    ra_answer_add_file(answer, output);
    return true;
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    static const char *const settings[] = {"prompt",  "generate", "repetitions", "short_names",
                                           "program", "args",     NULL};
    static const RaPlugin plugin = {
        .summary = "The speed of prompt processing and generation, from llama-bench.",
        .settings = settings,
        .describe = describe,
        .launch = launch,
    };
    return ra_plugin_main(&plugin, argc);
}
