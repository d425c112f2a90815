#include "base/number.h"
#include "base/os/output.h"
#include "base/text.h"
#include "cli/cli.h"
#include "report/kld_report.h"
#include "tensor/jobs.h"

#include <string.h>

enum { PROGRESS_EVERY = 2 * G_USEC_PER_SEC };

typedef struct {
    char **paths;
    char **outputs;
    char *format;
    char *tokens;
    char *kernel;
    char *threads;
    char *context;
    char *stride;
    char *vocabulary;
    gboolean skips_hashes;
} Flags;

static void clear_flags(Flags *flags)
{
    g_strfreev(flags->paths);
    g_strfreev(flags->outputs);
    char *texts[] = {flags->format,  flags->tokens, flags->kernel,    flags->threads,
                     flags->context, flags->stride, flags->vocabulary};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, clear_flags)

static bool parse_flags(const RaCommand *command, char **arguments, Flags *flags, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"format", 0, 0, text, &flags->format, "Print a page, or a run record", "md|html|json"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->outputs,
         "Write to a .md, .html or .json file. May repeat", "FILE"},
        {"tokens", 0, 0, text, &flags->tokens,
         "The windows' token ids, in .npy, safetensors or a JSON list", "FILE"},
        {"context", 0, 0, text, &flags->context, "The tokens in a window", "N"},
        {"stride", 0, 0, text, &flags->stride, "The tokens from one window's start to the next",
         "N"},
        {"vocab", 0, 0, text, &flags->vocabulary, "Take the columns from N on for padding", "N"},
        {"skip-hashes", 0, 0, G_OPTION_ARG_NONE, &flags->skips_hashes,
         "Do not check files against the manifest's SHA-256", NULL},
        {"threads", 0, 0, text, &flags->threads, "Use N threads, not one for each processor", "N"},
        {"kernel", 0, 0, text, &flags->kernel, "Use plain, neon, avx2 or avx512, not the fastest",
         "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_flags(command, arguments, entries, &flags->paths, error))
        return false;
    return g_strv_length(flags->paths) == 2 ||
           ra_cli_usage_error(command, error, "kld needs a reference and a candidate");
}

static bool read_options(const RaCommand *command, const Flags *flags, RaKldOptions *options,
                         GError **error)
{
    if (!ra_cli_read_count(command, "threads", flags->threads, RA_MAX_THREADS, &options->threads,
                           error) ||
        !ra_cli_read_count(command, "context", flags->context, RA_MAX_POSITIONS,
                           &options->stated.context, error) ||
        !ra_cli_read_count(command, "stride", flags->stride, RA_MAX_POSITIONS,
                           &options->stated.stride, error) ||
        !ra_cli_read_count(command, "vocab", flags->vocabulary, RA_MAX_VOCABULARY,
                           &options->stated.vocabulary, error))
        return false;
    options->threads = ra_jobs_threads(options->threads);
    options->stated.tokens_path = flags->tokens;
    options->skips_hashes = flags->skips_hashes;
    int vectors =
        flags->kernel ? ra_text_find(ra_vectors_words, flags->kernel) : (int)ra_processor_best();
    if (vectors < 0)
        return ra_cli_usage_error(command, error, "there is no kernel \"%s\"", flags->kernel);
    options->kernel = ra_kld_kernel((RaVectors)vectors);
    return options->kernel ||
           ra_fail(error, "this processor cannot run the %s kernel", flags->kernel);
}

static RaKldRenderer *renderer_named(const char *name)
{
    if (g_ascii_strcasecmp(name, "json") == 0)
        return ra_kld_write_record;
    if (g_ascii_strcasecmp(name, "html") == 0)
        return ra_kld_write_html;
    return g_ascii_strcasecmp(name, "md") == 0 ? ra_kld_write_page : NULL;
}

static RaKldRenderer *renderer_for(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? renderer_named(dot + 1) : NULL;
}

/* Before the work, which may take an hour. */
static bool check_outputs(const RaCommand *command, const Flags *flags, GError **error)
{
    if (flags->format && !renderer_named(flags->format))
        return ra_cli_usage_error(command, error, "--format takes html, md or json");
    char *read[] = {flags->paths[0], flags->paths[1], flags->tokens, NULL};
    for (char **output = flags->outputs; output && *output; output++) {
        g_autofree char *folder = g_path_get_dirname(*output);
        if (!renderer_for(*output))
            return ra_cli_usage_error(command, error, "%s: expected a .html, .md or .json file",
                                      *output);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            return ra_fail(error, "%s: there is no folder %s", *output, folder);
        for (char **input = read; *input; input++) {
            g_autofree char *parent = g_path_get_dirname(*input);
            g_autofree char *beside = g_build_filename(parent, RA_MANIFEST_NAME, NULL);
            char *protected[] = {*input, beside, NULL};
            if (!ra_inputs_protect(&(RaInputs){.paths = protected}, *output, error))
                return false;
        }
    }
    return true;
}

static void show_progress(void *data, const char *unit, guint done, guint total)
{
    gint64 *last_shown = data;
    gint64 now = g_get_monotonic_time();
    if (now - *last_shown < PROGRESS_EVERY)
        return;
    *last_shown = now;
    ra_cli_tell("%s of %s %s", ra_number_count(done).text, ra_number_count(total).text, unit);
}

static bool write_report(const RaKld *kld, RaKldRenderer *render, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    render(kld, text);
    return ra_output_write(path, text, error);
}

static bool compare(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Flags) flags = {0};
    gint64 last_shown = g_get_monotonic_time();
    RaKldOptions options = {.progress = {show_progress, &last_shown}};
    if (!parse_flags(command, arguments, &flags, error) ||
        !read_options(command, &flags, &options, error) || !check_outputs(command, &flags, error))
        return false;
    g_autoptr(RaKld) kld = ra_kld_compare(flags.paths[0], flags.paths[1], &options, error);
    if (!kld)
        return false;
    for (char **output = flags.outputs; output && *output; output++)
        if (!write_report(kld, renderer_for(*output), *output, error))
            return false;
    return write_report(kld, renderer_named(flags.format ? flags.format : "md"), "-", error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    return compare(command, arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_kld = {
    .name = "kld",
    .operands = "REFERENCE CANDIDATE",
    .summary = "Measure the KL divergence between two sets of saved logits.",
    .examples = "  reproaudit kld reference-logits/ candidate-logits/ -o candidate.json\n"
                "  reproaudit kld original.kld quantized.kld\n"
                "  reproaudit kld reference.npy candidate.safetensors --tokens ids.npy\n",
    .run = run,
};
