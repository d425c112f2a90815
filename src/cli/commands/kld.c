/* reproaudit kld: measures the KL divergence between two sets of saved logits. */
#include "report/pages/kld.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/kld_record.h"
#include "tensor/jobs.h"

enum { PROGRESS_INTERVAL = 2 * G_USEC_PER_SEC };

typedef struct {
    char **paths;
    RaOutputs outputs;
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
    ra_outputs_clear(&flags->outputs);
    char *texts[] = {flags->tokens,  flags->kernel, flags->threads,
                     flags->context, flags->stride, flags->vocabulary};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, clear_flags)

static bool parse_flags(const RaCommand *command, char **arguments, Flags *flags, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        RA_FORMAT_FLAG(&flags->outputs, "text|md|html|json"),
        RA_OUTPUT_FLAG(&flags->outputs),
        {"tokens", 0, 0, text, &flags->tokens,
         "Read token ids from a .npy, safetensors or JSON file", "FILE"},
        {"context", 0, 0, text, &flags->context, "The number of tokens in a window", "N"},
        {"stride", 0, 0, text, &flags->stride, "The number of tokens between the starts of windows",
         "N"},
        {"vocab", 0, 0, text, &flags->vocabulary,
         "Compare the first N columns; the rest are padding", "N"},
        {"skip-hashes", 0, 0, G_OPTION_ARG_NONE, &flags->skips_hashes,
         "Do not check the SHA-256 hashes in the manifest", NULL},
        {"threads", 0, 0, text, &flags->threads, "Use N threads (default: one for each processor)",
         "N"},
        {"kernel", 0, 0, text, &flags->kernel,
         "Use plain, neon, avx2 or avx512 (default: the fastest)", "NAME"},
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
    int vectors = flags->kernel ? ra_text_find(ra_instruction_set_words, flags->kernel)
                                : (int)ra_processor_best();
    if (vectors < 0)
        return ra_cli_usage_error(command, error,
                                  "there is no kernel \"%s\". Use plain, neon, avx2 or avx512",
                                  flags->kernel);
    options->kernel = ra_kld_kernel((RaInstructionSet)vectors);
    return options->kernel ||
           ra_fail(error, "this processor cannot run the %s kernel", flags->kernel);
}

/* Runs before the comparison, which can take an hour, so that a bad path does not waste it. */
static bool check_output_paths(const Flags *flags, GError **error)
{
    char *inputs[] = {flags->paths[0], flags->paths[1], flags->tokens, NULL};
    for (char **output = flags->outputs.paths; output && *output; output++) {
        g_autofree char *folder = g_path_get_dirname(*output);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            return ra_fail(error, "%s: there is no folder %s", *output, folder);
        for (char **input = inputs; *input; input++) {
            g_autofree char *parent = g_path_get_dirname(*input);
            g_autofree char *manifest = g_build_filename(parent, RA_MANIFEST_NAME, NULL);
            char *protected[] = {*input, manifest, NULL};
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
    if (now - *last_shown < PROGRESS_INTERVAL)
        return;
    *last_shown = now;
    ra_cli_message("%s of %s %s", ra_number_count(done).text, ra_number_count(total).text, unit);
}

static RaBlock *build_page(const void *kld, RaMedium medium)
{
    return ra_kld_page(kld, medium);
}

static void write_record(const void *kld, GString *out)
{
    ra_kld_write_record(kld, out);
}

static bool compare(const RaCommand *command, char **arguments, GError **error)
{
    static const RaReportType report_type = {.page = build_page, .json = write_record};
    g_auto(Flags) flags = {.outputs.type = &report_type};
    gint64 last_shown = g_get_monotonic_time();
    RaKldOptions options = {.progress = {show_progress, &last_shown}};
    if (!parse_flags(command, arguments, &flags, error) ||
        !read_options(command, &flags, &options, error) ||
        !ra_outputs_check(&flags.outputs, error) || !check_output_paths(&flags, error))
        return false;
    g_autoptr(RaKld) kld = ra_kld_compare(flags.paths[0], flags.paths[1], &options, error);
    return kld && ra_outputs_write(&flags.outputs, kld, error);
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
