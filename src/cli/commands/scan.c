#include "base/os/output.h"
#include "cli/cli.h"
#include "report/scan_report.h"
#include "tensor/jobs.h"

typedef struct {
    char **paths;
    char *source;
    char *format;
    char **globs;
    gboolean lists_all;
    guint threads;
} Options;

static void clear_options(Options *options)
{
    g_strfreev(options->paths);
    g_free(options->source);
    g_free(options->format);
    g_strfreev(options->globs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    g_autofree char *threads = NULL;
    const GOptionEntry flags[] = {
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &options->source,
         "Compare with the GGUF file or the checkpoint that the model came from", "SOURCE"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &options->lists_all, "List every tensor", NULL},
        {"tensor", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->globs,
         "List only the tensors that match. May repeat. All are still scanned", "GLOB"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format, "The format of the report",
         "md|json"},
        {"threads", 0, 0, G_OPTION_ARG_FILENAME, &threads,
         "How many threads read at once. One for each processor by default", "N"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_flags(command, arguments, flags, &options->paths, error))
        return false;
    if (g_strv_length(options->paths) != 1)
        return ra_cli_usage_error(command, error,
                                  "scan takes one model: a file, any one of its shards, or a "
                                  "directory");
    if (options->format && !g_strv_contains((const char *[]){"md", "json", NULL}, options->format))
        return ra_cli_usage_error(command, error, "--format takes md or json");
    return ra_cli_read_count(command, "threads", threads, RA_MAX_THREADS, &options->threads, error);
}

static GPtrArray *select_tensors(const RaModel *model, char **globs, bool lists_all)
{
    GPtrArray *listed = g_ptr_array_new();
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        bool is_listed = !globs && lists_all;
        for (char **glob = globs; glob && *glob && !is_listed; glob++)
            is_listed = g_pattern_match_simple(*glob, tensor->name);
        if (is_listed)
            g_ptr_array_add(listed, tensor);
    }
    return listed;
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {.threads = ra_jobs_threads(0)};
    if (!parse_options(command, arguments, &options, error))
        return RA_EXIT_ERROR;
    g_autoptr(RaScan) scan = ra_scan(options.paths[0], options.source, options.threads, error);
    if (!scan)
        return RA_EXIT_ERROR;

    bool is_json = g_strcmp0(options.format, "json") == 0;
    g_autoptr(GPtrArray) listed =
        select_tensors(scan->model, options.globs, options.lists_all || is_json);
    if (options.globs && listed->len == 0)
        ra_cli_tell("no tensor's whole name matches --tensor. --list shows the names");
    g_autoptr(GString) out = g_string_new(NULL);
    (is_json ? ra_render_scan_json : ra_render_scan_markdown)(scan, listed, out);
    if (!ra_output_write("-", out, error))
        return RA_EXIT_ERROR;
    return scan->decision == RA_SCAN_FAULTY ? RA_EXIT_CHANGED : RA_EXIT_OK;
}

const RaCommand ra_command_scan = {
    .name = "scan",
    .operands = "MODEL",
    .summary = "Look for damaged tensors in a GGUF or safetensors model.",
    .examples = "  reproaudit scan model.gguf\n"
                "  reproaudit scan model.gguf --against checkpoint/\n"
                "  reproaudit scan model-00001-of-00003.gguf --tensor '*norm*'\n",
    .run = run,
};
